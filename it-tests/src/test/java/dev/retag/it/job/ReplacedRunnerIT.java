package dev.retag.it.job;

import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Mapping;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.ClusterKeyStore;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.reconcile.Mirror;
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
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A runner that stood still through a cutover, and goes on with its last batch before it hears of that. */
class ReplacedRunnerIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void takesItsSuccessorsSwitchMarkForATakeoverAndNotForDamage() {
        lab.seed(1);
        Operator.run(lab);
        Cluster cluster = lab.connect();
        JobStore store = new JobStore(cluster, Orders.JOB);
        Progress progress = new Progress();
        Runner.Description self = new Runner.Description("test", "run", false, false, progress.snapshot());
        JobLock lost = JobLock.acquire(store, Runner.MAIN, () -> self, state -> {});
        lost.close();
        ClusterPair clusters = new ClusterPair(cluster, cluster);
        Mapping mapping = PlanFile.read(lab.plan()).mapping();
        Namespace oldNames = Namespace.ofOldNames(clusters, mapping);
        StandbyWrites stale = new StandbyWrites(
                oldNames.other(),
                new Receipts(cluster, Orders.JOB, ReceiptLayout.read(store)),
                () -> lost,
                new SwitchMarks(cluster, Orders.JOB, mapping),
                SwitchMark.of(store.read()));
        Operator.cutOver(lab);
        lab.db().call("DEL", oldName(0, "head"));

        try (Throttle throttle = Throttle.start(clusters, Limits.FULL_SPEED, cluster.stop(), progress)) {
            Settler settler = new Settler(
                    new ClusterKeyStore(stale, throttle.guard(), progress, null, StandbyUse.IDLE),
                    Clock.of(cluster.stop()),
                    null);
            List<NamePair> batch = List.of(oldNames.pairOf(oldName(0, "head")));

            assertThatThrownBy(() -> settler.settle(
                            batch, new Mirror(oldNames::requireSound, Set.of(), Look.BOTH), throttle, outcome -> {}))
                    .hasMessageContaining("taken over");
        }

        assertThat(lab.db().number("EXISTS", newName(0, "head"))).isOne();
    }
}
