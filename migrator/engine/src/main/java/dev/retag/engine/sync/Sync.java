package dev.retag.engine.sync;

import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.bigkey.ClusterKeyStore;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.redis.feed.NameFeed;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a wave's standby names verified and current. If a failover or a lost change feed ends its {@link SyncSession},
 * it starts another.
 */
public final class Sync implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sync.class);
    private static final int MAX_TURNS = 20;
    private static final int FEW_KEYS = 20;

    private final KeyRange keys;
    private final ClusterKeyStore store;
    private final Mirror mirror;
    private final Pacing pacing;
    private final Progress progress;
    private final Clock clock;
    private final Consumer<Outcome> counter;

    private @Nullable SyncSession session;
    private volatile boolean verified;
    private long verifiedKeys;

    /** @param counter is shown every outcome */
    public Sync(KeyRange keys, ClusterKeyStore store, Mirror mirror, Pacing pacing, Consumer<Outcome> counter) {
        this.keys = keys;
        this.store = store;
        this.mirror = mirror;
        this.pacing = pacing;
        this.progress = pacing.progress();
        this.clock = pacing.clock();
        this.counter = counter;
    }

    /**
     * Gives every key its first copy under a change feed, which makes it the verifying pass too. If the feed is lost, the
     * copy goes on from its checkpoint without one.
     *
     * @param checked the scan of the checks that came just before, which this ends
     */
    public void copyWithFeed(Checkpoint checkpoint, RecordedScan checked) {
        try (checked) {
            begin(checkpoint, checked);
        } catch (TransientFault e) {
            LOG.info("Every key will be verified after the copy: {}", e.getMessage());
            close();
        }
        copy(checkpoint);
    }

    /** Gives every key that the checkpoint does not cover its first copy, with no change feed. */
    public void copy(Checkpoint checkpoint) {
        keys.live().clusters().retrying(() -> {
            if (!checkpoint.isFinished()) {
                open(TrackingFeed.none(keys)).pass(keys.liveNames(), keys.expectedKeys(), pacing.paced(), checkpoint);
                checkpoint.finish();
            }
            return true;
        });
    }

    /** Settles the small keys that have changed, after a full pass if there is no unbroken feed since the last. */
    public void catchUp() {
        persistently(SyncSession::drain);
    }

    /**
     * Drains the backlog repeatedly before a hold. Each round is shorter than the last, and leaves the hold less to do.
     */
    public void closeIn() {
        persistently(current -> {
            int turn = 0;
            do {
                current.closeIn();
            } while (++turn < MAX_TURNS && current.backlog() > FEW_KEYS);
        });
    }

    /**
     * Builds the shadows of big keys and compares the streams, so that the hold need not. It may turn MONITOR on, until
     * {@link #endSwitch}.
     */
    public void prepareSwitch() {
        persistently(current -> current.prepareSwitch(keys));
    }

    /** Never fails: a shadow that cannot be deleted now is noted in the job's state, and the next command deletes it. */
    public void endSwitch() {
        if (session != null) {
            session.endSwitch();
        }
        try {
            store.shadows().discardSpent();
        } catch (RetagException | TransientFault e) {
            LOG.warn("A temporary key is left for the next command to delete: {}", e.getMessage());
        }
    }

    /** Drains the backlog once, for {@code run --follow}. */
    public void follow() {
        recountIfDue();
        persistently(SyncSession::follow);
    }

    /** Settles all that has changed so far, except big keys that keep being written. */
    public void finish() {
        persistently(SyncSession::finish);
        if (recountIfDue()) {
            persistently(SyncSession::finish);
        }
    }

    private boolean recountIfDue() {
        boolean due = verified && findings().needsRecount();
        if (due) {
            LOG.info("Every key will be verified again, to count what is left of more findings than were named");
            close();
        }
        return due;
    }

    public void settleSmall(Pacer pacer) {
        once(current -> {
            current.settleSmall(keys, pacer);
            return true;
        });
    }

    /** Updates the shadows as a hold would, so that a rehearsal can time it. */
    public void rehearseShadows() {
        once(current -> {
            current.closeIn();
            return true;
        });
    }

    /** Puts the shadows of big keys in place, during the hold. Returns the keys that are still being written. */
    public List<NamePair> promoteShadows(Pacer pacer) {
        return once(current -> current.promoteShadows(pacer));
    }

    /** Retries changed keys during the hold. Returns those that were written meanwhile. */
    public List<NamePair> settleRest(Pacer pacer) {
        return once(current -> current.settleRest(pacer));
    }

    /** The keys that someone has written since {@link #settleSmall} began. */
    public List<NamePair> writtenSince(Pacer pacer) {
        return once(current -> current.writtenSince(pacer));
    }

    /**
     * Whether a hold needs to settle only the reported keys, and those such as streams that change without an
     * invalidation.
     */
    public boolean knowsEveryChange() {
        return verified && Objects.requireNonNull(session).knowsEveryChange();
    }

    /** Ends the session, and returns the keys that may no longer be as they were verified. */
    Set<NamePair> handOver() {
        Set<NamePair> inDoubt = once(SyncSession::inDoubt);
        close();
        return inDoubt;
    }

    private void persistently(Consumer<SyncSession> step) {
        keys.live().clusters().retrying(() -> {
            if (!verified) {
                begin(null, RecordedScan.none());
            }
            return once(current -> {
                step.accept(current);
                return true;
            });
        });
    }

    private void begin(@Nullable Checkpoint firstCopy, RecordedScan earlier) {
        close();
        SyncSession first = open(TrackingFeed.ofBothNames(keys));
        session = first;
        // The recording's feed ends only now that the session's is on, so no write falls between the two.
        first.pass(keys.all(earlier.replay()), keys.expectedKeys(), pacing.paced(), firstCopy);
        if (firstCopy != null) {
            firstCopy.finish();
        }
        verifiedKeys = progress.snapshot().done();
        first.finish();
        verified = true;
        progress.begin("following", 0, 0);
    }

    private SyncSession open(ChangeFeed feed) {

        return new SyncSession(feed, store, store.shadows(), mirror, pacing, counter);
    }

    /** Runs a step with no retry. A {@link TransientFault} ends the session, and the next call begins another. */
    private <T> T once(Function<SyncSession, T> step) {
        if (session == null || !verified) {
            throw TransientFault.change("the copies are not verified");
        }
        try {
            return step.apply(session);
        } catch (TransientFault e) {
            LOG.info("Every key will be verified again: {}", e.getMessage());
            close();
            throw e;
        }
    }

    /** What the latest session has found. */
    public SyncFindings findings() {
        return Objects.requireNonNull(session).findings();
    }

    /** Whether every key has been compared under a feed that is still unbroken. */
    public boolean isVerified() {
        return verified;
    }

    /** Whether the servers allow a change feed. */
    public boolean isTracking() {
        return NameFeed.isAllowed(keys.live().clusters());
    }

    public long verifiedKeys() {
        return verifiedKeys;
    }

    public Clock clock() {
        return clock;
    }

    public KeyRange keys() {
        return keys;
    }

    /** Ends the session. */
    @Override
    public void close() {
        verified = false;
        if (session != null) {
            progress.following(0, 0, session.findings().conflicts().count());
            session.close();
        }
    }
}
