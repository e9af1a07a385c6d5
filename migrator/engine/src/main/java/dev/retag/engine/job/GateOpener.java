package dev.retag.engine.job;

import dev.retag.client.protocol.Catalogue;
import dev.retag.engine.Clock;
import dev.retag.engine.catalogue.RunningProxies;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.ProxyFence;
import dev.retag.engine.switchover.RuleChange;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Opens a job's gate, for {@code init} or for its first wave. */
public record GateOpener(JobControl control, ClusterPair clusters, Plan plan, Duration clientLease, Clock clock) {
    /** Creates the gate, or gives that of a job with no copies this plan's rules, along with the change. */
    public void open(JobState state, Change change, ReceiptLayout layout) {
        JobStore store = control.store();
        GateStore gate = new GateStore(store);
        String id =
                state.has(Field.ID) ? state.text(Field.ID) : UUID.randomUUID().toString();
        change.set(Field.ID, id);
        if (!state.hasGate()) {
            // No client can have joined under an earlier primary.
            change.set(Field.GATE_HOME, gate.home().digest() + " 0");
        }
        store.register(clusters, id);
        gate.open(
                control.held(),
                change,
                new GateStore.Definition(plan.mapping(), clusters.targetUrl(), clientLease),
                layout,
                control.catalogue().lastEpoch());
        new PlanRelaxations(control).publish(plan);
        control.catalogue().rest(control.held());
        ClusterGate opened = new ClusterGate(store, control.held());
        new RuleChange(opened, clock).await();
        if (control.catalogue().catalogue().isProxied()) {
            // A proxy that does not know the job yet would show its copies in a SCAN.
            List<String> proxies = new RunningProxies(clusters.source(), store.job()).ids();
            ProxyFence.awaitRegistered(proxies, opened, clock, Catalogue.LEASE.toMillis(), () -> {});
        }
    }
}
