package dev.retag.it.job;

import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Slots;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.ClusterKeyStore;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Settler;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The feed drops the reports of a new name while retag writes it, so only the read-back can see another writer. */
@Tag("every-server")
class ReadBackIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Map<Key, Outcome.Result> results = new ConcurrentHashMap<>();

    @Test
    void everyKindOfWriteBetweenACopyAndItsReadBackIsAConflict() {
        lab.seed(10);
        lab.db().call("SET", oldName(5, "long"), "x".repeat(5000));
        lab.db().call("SET", oldName(6, "long"), "x".repeat(5000));

        copyWith(() -> {
            lab.db().call("RPUSH", newName(1, "items"), "theirs");
            lab.db().call("DEL", newName(2, "head"));
            lab.db().call("PERSIST", newName(3, "note"));
            lab.db().call("EXPIRE", newName(4, "bids"), 1000);
            lab.db().call("SETRANGE", newName(5, "long"), 7, "y");
            lab.db().call("DEL", newName(6, "long"));
            lab.db().call("SADD", newName(6, "long"), "no longer a string");
        });

        assertThat(results).hasSize(42);
        results.values().removeIf(result -> result == Outcome.Result.WRITTEN);
        assertThat(results.values()).containsOnly(Outcome.Result.CONFLICT);
        assertThat(results)
                .containsOnlyKeys(
                        oldName(1, "items"),
                        oldName(2, "head"),
                        oldName(3, "note"),
                        oldName(4, "bids"),
                        oldName(5, "long"),
                        oldName(6, "long"));
    }

    private void copyWith(Runnable afterTheWrite) {
        Cluster cluster = lab.connect();
        ClusterPair clusters = new ClusterPair(cluster, cluster);
        Progress progress = new Progress();
        Runner.Description self = new Runner.Description("test", "run", false, false, progress.snapshot());
        Receipts receipts = new Receipts(cluster, Orders.JOB, ReceiptLayout.forKeys(new long[Slots.COUNT]));
        try (Throttle throttle = Throttle.start(clusters, Limits.FULL_SPEED, cluster.stop(), progress);
                JobLock lease =
                        JobLock.acquire(new JobStore(cluster, Orders.JOB), Runner.MAIN, () -> self, state -> {})) {
            Mapping mapping = PlanFile.read(lab.plan()).mapping();
            Namespace oldNames = Namespace.ofOldNames(clusters, mapping);
            StandbyWrites writes = new StandbyWrites(
                    oldNames.other(),
                    receipts,
                    () -> lease,
                    new SwitchMarks(cluster, Orders.JOB, mapping),
                    new SwitchMark(1, 1, "", "", "", false, null));
            KeyStore.OwnWrites intruder = new KeyStore.OwnWrites() {
                @Override
                public <T> T unreported(List<NamePair> pairs, Supplier<T> write) {
                    T result = write.get();
                    afterTheWrite.run();
                    return result;
                }
            };
            new Settler(
                            new ClusterKeyStore(writes, throttle.guard(), progress, null, StandbyUse.IDLE),
                            Clock.of(cluster.stop()),
                            intruder)
                    .settle(
                            lab.oracle().keys(Orders.OLD_NAMES).stream()
                                    .map(oldNames::pairOf)
                                    .toList(),
                            new Mirror(oldNames::requireSound, Set.of(), Look.BOTH).assumingAbsence(),
                            throttle,
                            outcome -> results.put(outcome.pair().oldName(), outcome.result()));
        }
    }
}
