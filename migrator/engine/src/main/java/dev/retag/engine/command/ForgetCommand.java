package dev.retag.engine.command;

import dev.retag.engine.Clock;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.LateNames;
import dev.retag.engine.job.Totals;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.RollCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** {@code forget}: removes the gate and the state of a job that is done or aborted, and with them the way back. */
record ForgetCommand(
        JobControl control, Namespace oldNames, OtherJobs otherJobs, Totals totals, Progress progress, Clock clock) {
    void run() {
        JobStore store = control.store();
        if (!exists(control.state())) {
            ApplicationChecks.forget(store.cluster(), store.job());
            store.unregister();
            return;
        }
        JobState state = control.lock();
        if (!exists(state)) {
            return;
        }
        if (state.stage() == Stage.DONE) {
            refuseIfStillNeeded(state.job());
        }
        awaitNoClients(state.clientLeaseMs());
        control.removeMarks();
        store.unmark(oldNames.other().cluster(), state.text(Field.ID));
        if (!new GateStore(store).forget(control.held())) {
            throw inUse(store.clients().keySet());
        }
        ApplicationChecks.forget(store.cluster(), store.job());
        store.unregister();
        totals.note("The gate and the job's state are gone.");
    }

    private boolean exists(JobState state) {
        Transitions.require(state, Transitions.Event.FORGET);
        boolean exists = state.hasGate() || !control.store().history().isEmpty();
        if (!exists) {
            totals.note("The job has no gate.");
        }
        return exists;
    }

    private void refuseIfStillNeeded(String job) {
        for (OtherJobs.Rival rival : otherJobs.overlapping()) {
            if (!rival.switched()) {
                throw RetagException.refused("overlap: job " + rival.job() + " would take the keys that job " + job
                        + " has moved for copies of its own, and delete them. Abort that job first.");
            }
        }
        progress.begin("looking for old names", 0, 0);
        List<NamePair> late = LateNames.find(oldNames);
        if (!late.isEmpty()) {
            totals.conflicts(Conflicts.describe(oldNames, late, late.size()));
            throw new RetagException(
                    Exit.DIFFERENCES,
                    "Keys have appeared under old names since the cleanup, so something still uses those names. The job"
                            + " was kept. Stop that writer, then run retag resolve and retag cleanup; or go back with retag rollback.",
                    null,
                    null);
        }
    }

    /** An entry that moves is a live client. One that stands still is waited out. */
    private void awaitNoClients(long leaseMs) {
        RollCall rollCall = new RollCall(new ClusterGate(control.store(), control.held()), clock);
        progress.begin("waiting for silent clients to lapse", 0, 0);
        Map<String, String> first = rollCall.observe(leaseMs);
        for (Map<String, String> entries = first; !entries.isEmpty(); entries = rollCall.observe(leaseMs)) {
            Map<String, String> live = new TreeMap<>(entries);
            live.entrySet().removeAll(first.entrySet());
            if (!live.isEmpty()) {
                throw inUse(entries.keySet());
            }
            clock.sleep(Duration.ofMillis(100));
        }
    }

    private RetagException inUse(Set<String> clients) {
        return RetagException.refused(
                "The gate of job " + control.store().job() + " is still used by " + String.join(", ", clients)
                        + ". Deploy the application without the gate, or restart each proxy with --switched. Then forget the job.");
    }
}
