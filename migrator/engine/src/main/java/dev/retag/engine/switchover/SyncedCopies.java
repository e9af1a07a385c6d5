package dev.retag.engine.switchover;

import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import dev.retag.engine.bigkey.WholeCopy;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.sync.Sync;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** The keys in the cluster, kept ready for a switch by a {@link Sync}. */
public final class SyncedCopies implements Copies {
    private static final int REHEARSALS = 3;
    private static final int MAX_NAMED = 10;

    /** A rehearsal that is cut off at its budget. */
    private static final class TooSlow extends RuntimeException {}

    /** The job's own reasons not to switch. Each method throws if there is one. */
    public interface Checks {
        /** Judges what the sync has found so far. */
        void refuseIfUnfit();

        void beforeRehearsal();

        /** Runs during the hold. */
        void beforeCommit(Runnable inTime);
    }

    /**
     * What must be on replicas and disks before a switch.
     *
     * @param copiedAt when the standby names were first complete, by the sync's clock
     * @param switchedBefore whether retag has written the names that are live now
     */
    public record Durability(LastCopy lastCopy, long copiedAt, boolean switchedBefore) {
        void confirm(Clock clock) {
            lastCopy.confirmSafe(clock.millis() - copiedAt);
            if (switchedBefore) {
                lastCopy.confirmLiveNamesSafe(clock.millis() - copiedAt);
            }
        }
    }

    private final Sync sync;
    private final Durability durability;
    private final JobLock lock;
    private final Throttle throttle;
    private final Clock clock;
    private final Checks checks;
    private final boolean writersStopped;
    private long budgetMs;

    public SyncedCopies(
            Sync sync, Durability durability, JobLock lock, Throttle throttle, HoldOptions holding, Checks checks) {
        this.writersStopped = holding.writersStopped();
        this.sync = sync;
        this.durability = durability;
        this.lock = lock;
        this.throttle = throttle;
        this.clock = sync.clock();
        this.checks = checks;
    }

    @Override
    public void catchUp() {
        sync.catchUp();
    }

    @Override
    public void rehearse(long budgetMs) {
        this.budgetMs = budgetMs;
        checks.beforeRehearsal();
        sync.finish();
        checks.refuseIfUnfit();
        sync.keys().live().clusters().retrying(() -> {
            sync.catchUp();
            durability.confirm(clock);
            return true;
        });
        if (budgetMs > 0 || !writersStopped) {
            prepare();
        }
        // A write that could still land after the switch would land on a live name.
        while (lock.hasDoubt()) {
            clock.sleep(Duration.ofMillis(20));
            sync.closeIn();
        }
        if (budgetMs == 0) {
            sync.closeIn();
            return;
        }
        // A fifth of the hold is left for the clients to drain.
        long allowed = budgetMs * 4 / 5;
        long estimate = timeOneHold(allowed);
        for (int i = 1; i < REHEARSALS && estimate > allowed; i++) {
            prepare();
            estimate = Math.min(estimate, timeOneHold(allowed));
        }
        if (estimate > allowed) {
            throw RetagException.refused("The switch would hold writers for "
                    + (estimate == Long.MAX_VALUE
                            ? "longer than"
                            : "about " + estimate + " ms, which is too close to or above")
                    + " --max-hold, so nobody was held. " + blame());
        }
        sync.closeIn();
    }

    /** Building a shadow reads the key, which can reveal a conflict or a stored name. */
    private void prepare() {
        sync.prepareSwitch();
        checks.refuseIfUnfit();
    }

    /**
     * Does a hold's work with nobody held. A big key would be written during its whole copy, so that time is estimated.
     */
    private long timeOneHold(long allowedMs) {
        sync.closeIn();
        long began = clock.millis();
        try {
            sync.settleSmall(throttle.unlimited(() -> {
                if (clock.millis() - began > allowedMs) {
                    throw new TooSlow();
                }
            }));
        } catch (TooSlow e) {
            return Long.MAX_VALUE;
        }
        sync.rehearseShadows();
        replicate();
        return clock.millis() - began + wholeCopiesMs();
    }

    private long wholeCopiesMs() {
        return sync.findings().unsettledBig().stream().mapToLong(WholeCopy::ms).sum();
    }

    private String wholeCopies() {
        List<WholeCopy> copies = sync.findings().unsettledBig();
        String named = copies.stream()
                .limit(MAX_NAMED)
                .map(copy -> sync.keys().live().name(copy.pair()) + " (about " + copy.ms() + " ms, because "
                        + copy.reason() + ")")
                .collect(Collectors.joining(", "));
        return copies.size() > MAX_NAMED ? named + " and " + (copies.size() - MAX_NAMED) + " more" : named;
    }

    private String blame() {

        BoundedKeySet silent = sync.findings().silent();
        if (!sync.knowsEveryChange()) {
            return "Without CLIENT TRACKING, or with over 100,000 streams, every key is compared inside the hold."
                    + " Allow tracking, switch in --waves, or raise --max-hold.";
        }
        if (!sync.findings().unsettledBig().isEmpty()) {
            return "These big keys must be copied whole inside the hold: " + wholeCopies()
                    + ". Remove that cause, pause their writers, trim them, or raise --max-hold.";
        }
        if (silent.count() > 0) {
            return "Streams are compared inside the hold, a big one by its pending entries: "
                    + names(silent.first(MAX_NAMED), silent.count())
                    + ". With thousands, allow MONITOR. Otherwise switch in --waves, or raise --max-hold.";
        }
        return "The cluster or its replicas answer too slowly just now. Try at a quieter time, or raise --max-hold.";
    }

    @Override
    public void settle(Runnable inTime) {
        Pacer pacer = throttle.unlimited(inTime);
        sync.settleSmall(pacer);
        requireUnwritten(inTime, sync.promoteShadows(pacer));
        if (budgetMs > 0 && wholeCopiesMs() > budgetMs) {
            throw TransientFault.change("the hold was too short to copy whole " + wholeCopies());
        }
        requireUnwritten(inTime, sync.settleRest(pacer));
    }

    @Override
    public void replicate() {
        durability.lastCopy().confirmReplicated();
    }

    @Override
    public void confirmQuiet(Runnable inTime) {
        checks.beforeCommit(inTime);
        requireUnwritten(inTime, sync.writtenSince(throttle.unlimited(inTime)));
        if (lock.hasDoubt()) {
            throw TransientFault.change("the reply to a write was lost");
        }
    }

    private void requireUnwritten(Runnable inTime, List<NamePair> written) {
        // Checked first: after the hold has expired, clients may write again.
        inTime.run();
        checks.refuseIfUnfit();
        if (!written.isEmpty()) {
            throw RetagException.refused("Something wrote " + names(written, written.size()) + " while all writers"
                    + " should have been held, so nothing was switched. Find that writer, stop it or put it behind"
                    + " the gate, and run again.");
        }
    }

    private String names(List<NamePair> pairs, long count) {
        String named = pairs.stream()
                .limit(MAX_NAMED)
                .map(pair -> sync.keys().live().name(pair).toString())
                .collect(Collectors.joining(", "));
        return count > MAX_NAMED ? named + " and " + (count - MAX_NAMED) + " more" : named;
    }
}
