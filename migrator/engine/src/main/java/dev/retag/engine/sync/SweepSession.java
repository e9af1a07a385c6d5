package dev.retag.engine.sync;

import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NameFilter;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.Action;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.reconcile.Delete;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Policy;
import dev.retag.engine.reconcile.Settler;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Sweep} while one change feed stays connected: it compares every standby name with its receipt, and then
 * deletes.
 */
final class SweepSession {
    private static final int TRIES_AT_A_BIG_KEY = 3;

    private enum Visit {
        READS_VALUES,
        DELETES_UNREAD
    }

    private final ChangeFeed feed;
    private final KeyStore store;
    private final Settler settler;
    private final Delete delete;
    private final Pacer pacer;
    private final Progress progress;
    private final LongConsumer deleted;
    private final RecentCheck sameNodes;
    private final BoundedKeySet conflicts = new BoundedKeySet(Conflicts.MAX_LISTED);

    /** The keys that must be read again before they are deleted. */
    private final NameFilter inDoubt = new NameFilter();

    /**
     * The keys that were reported while others were being deleted. The SCAN misses one that was deleted, or created
     * behind its cursor.
     */
    private final BoundedKeySet reportedLate = new BoundedKeySet(Conflicts.MAX_LISTED * 20);

    /**
     * The keys that retag deletes one by one, by compare-and-set. The feed reports these deletes too, and they must not
     * be taken for the application's, even if the reply was lost.
     */
    private final NameFilter deletedInView = new NameFilter();

    private final Set<NamePair> big = ConcurrentHashMap.newKeySet();

    SweepSession(ChangeFeed feed, KeyStore store, Delete delete, Pacing pacing, LongConsumer deleted) {
        this.feed = feed;
        this.store = store;
        this.settler = new Settler(store, pacing.clock(), null);
        this.delete = delete;
        this.pacer = pacing.paced();
        this.progress = pacing.progress();
        this.deleted = deleted;
        this.sameNodes = new RecentCheck(feed::confirmNodes, pacing.clock());
    }

    BoundedKeySet conflicts() {
        return conflicts;
    }

    /** Judges these keys, if any, and all that the feed has reported by the end. It deletes nothing. */
    void look(@Nullable KeyListing keys) {
        if (keys != null) {
            keys.each("", pacer, visitor(Visit.READS_VALUES, this::lookAtListed, this::lookAtReported));
        }
        feed.barrier();
        lookAtReported();
        settleBig(delete.onlyLooking(), this::noteLook);
    }

    private void lookAtListed(List<NamePair> batch) {
        pacer.admit(batch.size());
        lookAt(batch);
    }

    private void lookAt(List<NamePair> batch) {
        settler.settle(batch, delete.onlyLooking(), pacer, this::noteLook);
    }

    private void lookAtReported() {
        feed.confirmNodes();
        pacer.inParallel(List.copyOf(feed.backlog().take()), this::lookAt);
    }

    private void noteLook(Outcome outcome) {
        StoredKey key = outcome.key();
        if (outcome.result() != Outcome.Result.BIG && (key.silent() || delete.decide(key) != Action.DELETE)) {
            inDoubt.add(key.pair());
        }
        note(outcome);
    }

    /** Deletes these keys. {@link #look} must have found no conflict among them. */
    void deleteAll(KeyListing keys) {
        Visit visit = delete.copies() || !feed.isTracking() ? Visit.READS_VALUES : Visit.DELETES_UNREAD;
        keys.each("", pacer, visitor(visit, this::delete, this::takeReported));
        // Last, because a node that is out of memory refuses their transactions until the rest has made room.
        settleBig(delete.underWay(), this::noteDelete);
        feed.barrier();
        takeReported();
        pacer.inParallel(deletedInView.split(reportedLate.named()).neverAdded(), this::lookAt);
        settleBig(delete.onlyLooking(), this::noteLook);
    }

    private void delete(List<NamePair> batch) {
        List<NamePair> left = feed.isTracking() ? store.deleteUnchanged(batch, this::unchanged, feed, deleted) : batch;
        // Their invalidations may have been dropped as retag's own, and SCAN can repeat a name.
        left.forEach(inDoubt::add);
        left.forEach(deletedInView::add);
        pacer.admit(left.size());
        settler.settle(left, delete.underWay(), pacer, this::noteDelete);
    }

    private List<NamePair> unchanged(List<NamePair> pairs) {
        feed.barrier();
        // The barrier releases all waiting batches at once, so the rate limit applies after it.
        pacer.admit(pairs.size());
        takeReported();
        return inDoubt.split(pairs).neverAdded();
    }

    /** Synchronized, so that no other thread finds a reported key in neither the backlog nor {@link #inDoubt}. */
    private synchronized void takeReported() {
        for (NamePair pair : feed.backlog().take()) {
            inDoubt.add(pair);
            reportedLate.set(pair, true);
        }
    }

    private void noteDelete(Outcome outcome) {
        if (outcome.wrote()) {
            deleted.accept(1);
        }
        note(outcome);
    }

    private void note(Outcome outcome) {
        if (outcome.result() == Outcome.Result.BIG) {
            big.add(outcome.pair());
        } else {
            conflicts.set(
                    outcome.pair(),
                    outcome.result() == Outcome.Result.CONFLICT || outcome.result() == Outcome.Result.CHANGING);
        }
    }

    private void settleBig(Policy policy, Consumer<Outcome> listener) {
        for (int tries = 0; tries < TRIES_AT_A_BIG_KEY && !big.isEmpty(); tries++) {
            List<NamePair> pairs = List.copyOf(big);
            big.clear();
            settler.settleBig(pairs, policy, pacer, listener.andThen(outcome -> {
                if (outcome.result() == Outcome.Result.CHANGING) {
                    big.add(outcome.pair());
                }
            }));
        }
        big.clear();
    }

    private KeyListing.Visitor visitor(Visit visit, Consumer<List<NamePair>> work, Runnable keepUp) {
        return new KeyListing.Visitor() {
            @Override
            public void visit(List<NamePair> batch) {
                sameNodes.require();
                work.accept(batch);
                progress.advance(batch.size());
            }

            @Override
            public boolean deletesUnread() {
                return visit == Visit.DELETES_UNREAD;
            }

            @Override
            public boolean wantsToDrain() {
                return feed.backlog().isFilling();
            }

            @Override
            public void drainBacklog() {
                keepUp.run();
            }
        };
    }
}
