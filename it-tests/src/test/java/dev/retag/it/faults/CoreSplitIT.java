package dev.retag.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.Map;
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
        lab.seed(300);
        lab.seedEveryType();
        Map<Key, Oracle.Held> before = lab.oracle().contents();
        long moving = lab.oracle().keys(Orders.OLD_NAMES).size();

        assertThat(lab.retag("plan").number("keys")).isEqualTo(moving);
        lab.retag("run");
        assertThat(lab.retag("verify").number("matched")).isEqualTo(moving);

        Workload application = lab.gatedWorkload();
        Run follower = lab.follow();
        for (String verb : List.of("cutover", "rollback", "cutover")) {
            application.awaitRound();
            lab.retag(verb, "--min-clients", Workload.WRITERS, "--max-hold", "20s");
        }
        application.awaitRound();
        assertThat(lab.retag("cleanup").number("conflicts")).isZero();
        application.stop();
        follower.stop().expectExit(0, 75);

        application.expectUnder(Orders::newName);
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
        application.deleteKeys();
        lab.oracle().expectMoved(before);
        assertThat(lab.retag("status").text("phase")).isEqualTo("done");
    }
}
