package dev.retag.engine.sync;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.reconcile.Delete;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the standby names: the old ones in a cleanup, the copies in an abort. It first compares each with its
 * receipt, and deletes none if one was written, because the application may then depend on the rest too.
 *
 * @param policy is asked anew for each attempt, since an earlier one may have deleted keys
 * @param deleted counts the keys that go
 */
public record Sweep(KeyRange keys, KeyStore store, Supplier<Delete> policy, Pacing pacing, LongConsumer deleted) {
    /**
     * Returns the conflicts, once the replicas have any deletions. If a failover may have undone some, it sweeps again.
     *
     * @param confirmSafe throws {@link TransientFault} while the live names could still be lost
     * @param beforeDeleting runs once no conflict was found
     * @param switched the sync that has just switched some of these keys. The keys that it verified are not read again
     */
    public BoundedKeySet run(Runnable confirmSafe, Runnable beforeDeleting, @Nullable Sync switched) {
        return keys.live().clusters().retrying(() -> {
            confirmSafe.run();
            try (ChangeFeed feed = TrackingFeed.ofStandbyNames(keys)) {
                Delete delete = policy.get();
                SweepSession session = new SweepSession(feed, store, delete, pacing, deleted);
                KeyRange unseen = keys;
                if (switched != null && switched.knowsEveryChange()) {
                    switched.handOver().forEach(feed.backlog()::add);
                    unseen = keys.within(SlotSet.ALL.minus(switched.keys().slots()));
                }
                pacing.progress().begin("checking", 0, keys.expectedKeys());
                session.look(unseen.slots().isEmpty() ? null : unseen.standbyNamesAndOrphans(delete.intact()));
                if (session.conflicts().count() == 0) {
                    confirmSafe.run();
                    beforeDeleting.run();
                    pacing.progress().begin("deleting", 0, keys.expectedKeys());
                    session.deleteAll(keys.standbyNames());
                    Cluster cluster = keys.standby().cluster();
                    ReplicaBarrier.await(
                            cluster,
                            cluster.topology()
                                    .primariesOf(
                                            keys.standby().scope(keys.slots()).slots()));
                    feed.confirmNodes();
                }
                return session.conflicts();
            }
        });
    }
}
