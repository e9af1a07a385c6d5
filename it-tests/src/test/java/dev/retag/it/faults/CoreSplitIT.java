package dev.retag.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The job with no fault in it, which every supported server must pass. */
@Tag("every-server")
class CoreSplitIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void everyTypeMovesExactlyThroughALiveCutoverARollbackAndASecondCutover() {
        LiveSplit split = new LiveSplit(lab, 300);
        long moving = lab.oracle().keys(Orders.OLD_NAMES).size();

        assertThat(lab.retag("plan").number("keys")).isEqualTo(moving);
        lab.retag("run");
        assertThat(lab.retag("verify").number("matched")).isEqualTo(moving);

        Workload application = lab.gatedWorkload();
        Run follower = lab.follow();
        for (String verb : List.of("cutover", "rollback", "cutover")) {
            application.awaitRound();
            lab.retag(verb, LiveSplit.throughGate().toArray());
        }
        application.awaitRound();
        assertThat(lab.retag("cleanup").number("conflicts")).isZero();
        follower.await().expectExit(0);
        split.expectNothingLost(application);
    }
}
