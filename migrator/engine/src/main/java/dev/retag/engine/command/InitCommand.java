package dev.retag.engine.command;

import dev.retag.client.names.Mapping;
import dev.retag.engine.Clock;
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

/** {@code init}: creates the gate, so that proxies and clients can be deployed before any copy. */
record InitCommand(JobControl control, ClusterPair clusters, Mapping mapping, Duration clientLease, Clock clock) {
    void run(Totals totals, StartChecks checks) {
        if (control.state().isFresh()) {
            checks.refuseOverlap();
            checks.refuseIfNewNamesExist();
            JobState state = control.lock();
            if (state.isFresh()) {
                openGate(state, new Change().expecting(state).remove(Field.PHASE), ReceiptLayout.SMALLEST);
                totals.note("The gate is open, so proxies and clients can join. No key was copied.");
                return;
            }
        }
        totals.note("The job has its gate already.");
    }

    /** Creates the gate, or gives that of a job with no copies this plan's rules, along with the change. */
    void openGate(JobState state, Change change, ReceiptLayout layout) {
        JobStore store = control.store();
        GateStore gate = new GateStore(store);
        String id =
                state.has(Field.ID) ? state.text(Field.ID) : UUID.randomUUID().toString();
        change.set(Field.FORMAT, JobState.FORMAT).set(Field.ID, id);
        if (!state.hasGate()) {
            // No client can have joined under an earlier primary.
            change.set(Field.GATE_HOME, gate.home().digest() + " 0");
        }
        store.register(clusters, id);
        gate.open(control.held(), change, mapping, clusters.targetUrl(), clientLease, layout);
        new RuleChange(new ClusterGate(store, control.held()), clock).await();
    }
}
