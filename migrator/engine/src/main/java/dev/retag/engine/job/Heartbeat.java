package dev.retag.engine.job;

import dev.retag.engine.Progress;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Runner;
import java.util.function.BooleanSupplier;

/** What a runner says of itself with each renewal of its lock, and how it obeys what it hears back. */
public final class Heartbeat {
    /** How a command takes part in a job. */
    public enum Role {
        WORKER,
        /** It carries out requests. */
        FOLLOWER,
        /** It shares the stored limits with its siblings. */
        SHARD,
        /** A pause is often the first step towards it, and must not stand in its way. */
        REPAIR
    }

    private final String who;
    private final Limits given;
    private final Throttle throttle;
    private final Progress progress;
    private volatile String command = "";
    private volatile Role role = Role.WORKER;
    private volatile BooleanSupplier following = () -> false;
    private volatile JobState heard;
    private volatile boolean storedLimitsAreStale;

    public Heartbeat(String who, Limits given, Throttle throttle, Progress progress, JobState first) {
        this.who = who;
        this.given = given;
        this.throttle = throttle;
        this.progress = progress;
        this.heard = first;
    }

    public void introduce(String newCommand, Role newRole) {
        command = newCommand;
        role = newRole;
    }

    public void followingWhile(BooleanSupplier condition) {
        following = condition;
    }

    public JobLock acquire(JobStore store, String runner) {
        // A pace on the command line is the operator's latest word.
        storedLimitsAreStale = role != Role.SHARD && !given.automatic();
        return JobLock.acquire(store, runner, this::describe, this::hear);
    }

    void dropStaleLimits(JobLock lock) {
        if (storedLimitsAreStale) {
            lock.update(new Change().remove(Field.LIMITS));
            storedLimitsAreStale = false;
        }
    }

    private Runner.Description describe() {
        return new Runner.Description(
                who, command, role == Role.FOLLOWER, following.getAsBoolean(), progress.snapshot());
    }

    private void hear(JobState state) {
        heard = state;
        throttle.steer(
                limits(state).sharedBy(Math.max(1, state.liveRunners().size())),
                state.has(Field.PAUSED) && role != Role.REPAIR);
    }

    /** The pace of the command line, with what {@code throttle} has changed. */
    public Limits limits(JobState state) {
        Limits stored = storedLimitsAreStale ? null : state.limits();
        return stored == null ? given : given.changedBy(stored);
    }

    /** The state at the lock's last renewal, without the gate. */
    public JobState heard() {
        return heard;
    }
}
