package dev.retag.engine.job;

import dev.retag.engine.RetagException;
import dev.retag.engine.bigkey.ChunkedWriter;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.check.RequiredCommands;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Majority;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.HistoryEntry;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.engine.state.Transitions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One command's way to a job's state: it reads it, takes the lock, and changes it. */
public final class JobControl {
    private final Plan plan;
    private final ClusterPair clusters;
    private final JobStore store;
    private final SwitchMarks marks;
    private final JobEntry entry;
    private final Heartbeat heartbeat;
    private final String who;
    private volatile JobState known;
    private volatile @Nullable JobLock lock;
    private boolean rightsChecked;

    public JobControl(
            Plan plan, ClusterPair clusters, SwitchMarks marks, JobEntry entry, Heartbeat heartbeat, String who) {
        this.plan = plan;
        this.clusters = clusters;
        this.store = new JobStore(clusters.source(), plan.job());
        this.marks = marks;
        this.entry = entry;
        this.heartbeat = heartbeat;
        this.who = who;
        this.known = heartbeat.heard();
    }

    /** The job as it stands. Refuses if it is damaged, or is not the job of this plan. */
    public JobState state() {
        JobState state = stateEvenIfDamaged();
        Transitions.refuseIfDamaged(state);
        return state;
    }

    public JobState stateEvenIfDamaged() {
        JobState state = read();
        known = state;
        if (state.stage() == Stage.NEW || !state.hasGate()) {
            return state;
        }
        if (state.isForgotten() && !plan.mapping().equals(state.rules())) {
            throw RetagException.refused(
                    "Job " + plan.job() + " is forgotten, and proxies still serve its rules, which are"
                            + " not this plan's. Give this plan another job name.");
        }
        if (!plan.mapping().equals(state.rules())) {
            throw RetagException.refused("Job " + plan.job() + " was started with other rules than this plan has. Use"
                    + " the plan it was started with; to change the rules, abort it with that plan first, or give this"
                    + " plan another job name.");
        }
        if (state.target().isEmpty() == clusters.separate()) {
            throw TargetCluster.mismatch(plan.job(), state.target());
        }
        return state;
    }

    /** The state, whatever the plan and the damage. */
    public JobState read() {
        return entry.read(() -> store.read(marks));
    }

    /** The state when it was last read. */
    public JobState known() {
        return known;
    }

    /** Takes the main lock, unless it is held already, and returns the state, which only this command now changes. */
    public JobState lock() {
        return lock(Runner.MAIN);
    }

    public JobState lock(String runner) {
        acquire(runner);
        return state();
    }

    public void acquire(String runner) {
        refuseIfForgotten(known);
        acquireEvenIfForgotten(runner);
        refuseIfForgotten(known);
    }

    private static void refuseIfForgotten(JobState state) {
        if (state.isForgotten()) {
            throw RetagException.refused(
                    "Job " + state.job() + " is forgotten, so its new names are live for good and it"
                            + " cannot be worked on. To move its keys again, write a plan with another job name.");
        }
    }

    public void acquireEvenIfForgotten(String runner) {
        if (lock != null) {
            return;
        }
        if (!rightsChecked) {
            RequiredCommands.check(clusters, plan);
            rightsChecked = true;
        }
        // The node in the URL may be one that the others have replaced.
        clusters.retrying(() -> {
            clusters.all().forEach(Majority::confirm);
            return true;
        });
        JobLock taken = heartbeat.acquire(store, runner);
        lock = taken;
        heartbeat.dropStaleLimits(taken);
        entry.refresh();
        JobState state = stateEvenIfDamaged();
        if (state.hasGate() && !state.isForgotten()) {
            store.list();
            // The job may be an earlier release's, or a killed command may have left a switch marked.
            if (state.damage().isEmpty() && !entry.isAtRest(state)) {
                entry.rest(taken);
            }
        }
        ChunkedWriter.discardLeftovers(clusters, taken, state);
    }

    public void unlock() {
        JobLock held = lock;
        lock = null;
        if (held != null) {
            held.close();
        }
    }

    boolean isLocked() {
        return lock != null;
    }

    public JobLock held() {
        return Objects.requireNonNull(lock, "the job is not locked");
    }

    /** Changes the state, and returns it as it then is. */
    public JobState update(Change change) {
        boolean wasDone = known.phase() == Phase.DONE;
        held().update(change);
        JobState state = state();
        if (wasDone != (state.phase() == Phase.DONE)) {
            // Proxies watch the old names of a job that is done.
            entry.rest(held());
        }
        return state;
    }

    public JobState advance(Transitions.Event event) {
        return update(Transitions.next(state(), event));
    }

    /** A line for the history, in this command's name. */
    public HistoryEntry entry(String what, String detail) {
        return HistoryEntry.now(who, what, detail);
    }

    /** Notes beside the old names where the job stands, or is about to. */
    public void mark(SwitchMark mark) {
        marks.record(held(), mark);
    }

    public void removeMarks() {
        marks.removeAll(held());
    }

    public JobStore store() {
        return store;
    }

    public JobEntry catalogue() {
        return entry;
    }
}
