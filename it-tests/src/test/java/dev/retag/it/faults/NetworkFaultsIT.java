package dev.retag.it.faults;

import static dev.retag.it.faults.LiveSplit.flags;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.faults.Drill.Blow;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import dev.retag.it.lab.Workload;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class NetworkFaultsIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void theJobCarriesOnThroughConnectionResetsInEveryStage() {
        Drill.play(lab, stage -> new Blow(Fault.RESET, Victim.SOURCE, SwitchStep.SETTLE));
    }

    @Test
    void theJobOutwaitsANodeThatIsSilentForLongerThanTheTimeout() {
        lab.env().put("RETAG_TIMEOUT", "2s");
        Drill.play(lab, stage -> new Blow(Fault.SILENCE, Victim.SOURCE, SwitchStep.SETTLE));
    }

    @Test
    void aNodeThatStaysSilentEndsTheCommandByNameAndARerunFinishes() {
        LiveSplit split = new LiveSplit(lab, 300);
        Run copy = lab.start("run", "--keys-per-second", 50, "--timeout", "2s", "--retry-for", "3s");
        copy.until("the copy to start", () -> lab.copies() > 0);
        Workload application = lab.gatedWorkload();
        LabNode source = lab.db().home(Orders.TAG);

        lab.faults().freeze(Orders.TAG, () -> {
            Outcome gaveUp = copy.await().expectExit(1, 75);
            assertThat(gaveUp.said()).contains(source.address());
        });

        split.complete("migrate", LiveSplit.throughGate());
        split.expectNothingLost(application);
    }

    @Test
    void aFollowerOutlastsAServerThatClosesIdleConnectionsAfterOneSecond() {
        lab.configure("timeout", 1);
        LiveSplit split = new LiveSplit(lab, 100);
        Run follower = lab.follow(flags(LiveSplit.LEASE));
        Waits.pause(3500);
        Workload application = lab.gatedWorkload();
        application.awaitRound();

        assertThat(follower.isRunning()).as(follower.said()).isTrue();
        lab.retag("cutover", LiveSplit.throughGate().toArray());
        lab.retag("cleanup");
        split.expectNothingLost(application);
    }

    @Test
    void nodesThatAnnounceHostnamesAreReachedByThem() {
        assumeTrue(Lab.isAtLeast(7, 0), "announced hostnames need Redis 7.0");
        lab.configure("cluster-announce-hostname", "localhost");
        lab.configure("cluster-preferred-endpoint-type", "hostname");
        Waits.until(
                "the names to spread",
                () -> lab.db().nodes().stream()
                        .noneMatch(node -> node.text("CLUSTER", "SLOTS").contains("?")));
        LiveSplit split = new LiveSplit(lab, 100);

        assertThat(lab.retag("plan").json().required("nodes").findValuesAsText("address"))
                .hasSize(3)
                .allMatch(address -> address.startsWith("localhost:"));
        lab.follow();
        Workload application = lab.gatedWorkload();
        lab.faults().moveSlot(Orders.TAG);
        split.complete("cutover", LiveSplit.throughGate());
        split.complete("cleanup", List.of());
        split.expectNothingLost(application);
    }
}
