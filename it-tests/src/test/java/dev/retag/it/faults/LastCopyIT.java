package dev.retag.it.faults;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.cli.local.LocalCluster;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Partition;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** retag deletes nothing while the other name of a key could still be lost. */
@Execution(ExecutionMode.CONCURRENT)
class LastCopyIT {
    private static final Object[] MIGRATE = {"--writers-stopped", "--full-speed", "--retry-for", "300ms"};

    @Test
    void aReplicaThatIsCutOffIsNamedAndWaitedFor() {
        try (Lab lab = Lab.withReplicas()) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            lab.retag("run", "--full-speed");
            lab.retag("cutover", "--writers-stopped");
            Key target = Victim.TARGET.key(lab.db());
            LabNode replica = lab.faults().cutReplication(target);

            assertThat(lab.attempt("migrate", MIGRATE).expectExit(75).text("error"))
                    .contains(replica.address());
            lab.oracle().expect(before, Orders.OLD_NAMES);

            lab.faults().restoreReplication(replica);
            lab.retag("migrate", "--writers-stopped", "--full-speed");
            lab.oracle().expectMoved(before);
        }
    }

    @Test
    void aTargetWhoseReplicaIsDeadIsWeakerThanTheSourceUnlessThatIsAccepted() {
        try (Lab lab = Lab.withReplicas()) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            lab.retag("run", "--full-speed");
            Key target = Victim.TARGET.key(lab.db());
            LabNode primary = lab.db().home(target);
            LabNode replica = lab.faults().replicaOf(target);
            replica.server().kill();
            Waits.until("the verdict", () -> primary.text("CLUSTER", "NODES").contains("slave,fail "));

            assertThat(lab.attempt("plan").expectExit(3).findings()).contains("weak-target");
            assertThat(lab.attempt("migrate", MIGRATE).expectExit(75).text("error"))
                    .contains(primary.address(), "no working replica");
            assertThat(lab.retag("status").text("phase")).isEqualTo("synced");

            lab.plan(Orders.PLAN + "accept: [weak-target]\n");
            lab.retag("migrate", "--writers-stopped", "--full-speed");
            lab.oracle().expectMoved(before);
            lab.faults().revive(replica);
        }
    }

    @Test
    void aToolThatPosesAsAReplicaIsNotWaitedFor() throws IOException {
        try (Lab lab = Lab.withReplicas();
                Socket tool =
                        new Socket(LocalCluster.HOST, lab.db().home(Orders.TAG).port())) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            // Its sync leaves a snapshot, which the other nodes do not have.
            lab.plan(Orders.PLAN + "accept: [weak-target]\n");
            tool.getOutputStream().write("SYNC\r\n".getBytes(US_ASCII));
            Waits.until(
                    "the tool's sync",
                    () -> lab.db().home(Orders.TAG).text("INFO", "replication").contains("port=0,state=online"));

            lab.retag("migrate", "--writers-stopped", "--full-speed");

            lab.oracle().expectMoved(before);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TARGET", "GATE"})
    void aDeposedPrimaryInTheUrlDoesNotGetTheCutover(Victim victim) {
        try (Lab lab = Lab.withReplicas()) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            // Its heir has no replica for now.
            lab.plan(Orders.PLAN + "accept: [weak-target]\n");
            Key key = victim.key(lab.db());
            LabNode deposed = lab.db().home(key);
            LabNode heir = lab.faults().replicaOf(key);
            try (Partition partition = lab.faults().partitionAround(deposed)) {
                // It goes on serving for as long as it takes to notice.
                deposed.call("CONFIG", "SET", "cluster-node-timeout", 600_000);
                partition.cut();
                Waits.until("the election", heir::isPrimary);

                lab.cli(
                                "migrate",
                                lab.plan(),
                                "--url",
                                "redis://" + deposed.address(),
                                "--writers-stopped",
                                "--full-speed")
                        .expectExit(0);

                assertThat(deposed.text("CLUSTER", "INFO")).contains("cluster_state:ok");
                lab.oracle().expectMoved(before);
                deposed.call("CONFIG", "SET", "cluster-node-timeout", 1500);
            }
            lab.faults().awaitHealth();
        }
    }

    @Test
    void theSnapshotOfAFullSyncIsNotWaitedForOnceAWeakTargetIsAccepted() {
        try (Lab lab = Lab.withReplicas()) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            LabNode dead = lab.db().home(Orders.TAG);
            LabNode heir = lab.faults().replicaOf(Orders.TAG);
            heir.call("SAVE");
            lab.faults().failOver(Orders.TAG);
            dead.server().kill();
            Waits.until("the verdict", () -> heir.text("CLUSTER", "NODES").contains("slave,fail "));

            assertThat(lab.attempt("migrate", MIGRATE).expectExit(3).findings()).contains("weak-target");

            lab.plan(Orders.PLAN + "accept: [weak-target]\n");
            lab.retag("migrate", "--writers-stopped", "--full-speed", "--retry-for", "20s");
            lab.oracle().expectMoved(before);
        }
    }

    @Test
    void withSnapshotsAloneTheSwitchAndTheCleanupEachWaitForOne() {
        try (Lab lab = Lab.open("--dbfilename", "snapshots-alone.rdb")) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            lab.faults().snapshot(List.of(lab.db().home(Orders.TAG)));
            assertThat(lab.attempt("migrate", MIGRATE).expectExit(3).findings()).contains("weak-target");

            for (String phase : List.of("synced", "switched")) {
                lab.faults().snapshot(lab.db().primaries());
                Outcome waited = lab.attempt("migrate", MIGRATE).expectExit(75);
                assertThat(waited.text("error")).contains("BGSAVE");
                assertThat(waited.text("phase")).isEqualTo(phase);
                lab.oracle().expect(before, Orders.OLD_NAMES);
            }
            lab.faults().snapshot(lab.db().primaries());
            lab.retag("migrate", MIGRATE);

            lab.faults().restartFromDisk(lab.db().home(Victim.TARGET.key(lab.db())));
            lab.oracle().expectSomewhere(before.keySet());
        }
    }

    @Test
    void aReplicaDoesNotReplaceTheSnapshotThatAQuickRestartLoads() {
        try (Lab lab = Lab.withReplicas("--save", "3600 1", "--cluster-node-timeout", "15000")) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();
            for (String phase : List.of("synced", "switched")) {
                lab.faults().snapshot(lab.db().primaries());
                Outcome waited = lab.attempt("migrate", MIGRATE).expectExit(75);
                assertThat(waited.text("error")).contains("BGSAVE");
                assertThat(waited.text("phase")).isEqualTo(phase);
            }
            lab.faults().snapshot(lab.db().primaries());
            lab.retag("migrate", MIGRATE);

            lab.faults().restartQuickly(Victim.TARGET.key(lab.db()), () -> {});

            lab.oracle().expectSomewhere(before.keySet());
        }
    }

    @Test
    void withAnAofNoSnapshotIsNeeded() {
        try (Lab lab = Lab.open("--appendonly", "yes")) {
            lab.seed(50);
            Map<Key, Oracle.Held> before = lab.oracle().contents();

            lab.retag("migrate", "--writers-stopped", "--full-speed");

            lab.db().primaries().forEach(lab.faults()::restartFromDisk);
            lab.oracle().expectMoved(before);
        }
    }
}
