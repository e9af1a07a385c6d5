package dev.retag.engine.job;

import dev.retag.engine.Clock;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.RuleChange;
import java.time.Duration;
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
                plan.mapping(),
                clusters.targetUrl(),
                clientLease,
                layout,
                control.catalogue().lastEpoch());
        new PlanRelaxations(control).publish(plan);
        control.catalogue().rest(control.held());
        new RuleChange(new ClusterGate(store, control.held()), clock).await();
    }
}
