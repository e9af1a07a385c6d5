package dev.retag.engine.switchover;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Majority;
import dev.retag.engine.redis.cluster.Protection;
import dev.retag.engine.redis.cluster.Protection.Excused;
import dev.retag.engine.redis.cluster.ReplicaBarrier;

/**
 * Checks that the names which are about to be the only copy have the replicas, persistence and eviction policy that the
 * other names had.
 *
 * @param survivors those names
 * @param accepted whether the operator accepts that their nodes have less protection
 */
public record LastCopy(Namespace survivors, SlotSet slots, boolean accepted) {
    /** Throws {@link TransientFault} unless every primary's replicas have all its writes, and it still serves. */
    public void confirmReplicated() {
        for (Cluster cluster : survivors.clusters().all()) {
            ReplicaBarrier.await(cluster, cluster.topology().primaries());
            Majority.confirm(cluster);
        }
    }

    /**
     * As {@link #confirmReplicated}, and that their nodes have on disk what they held {@code ageMs} ago, if the others
     * did.
     */
    public void confirmSafe(long ageMs) {
        confirmSafe(ageMs, Excused.NOTHING);
    }

    /**
     * A switch can empty a big key's standby name before its hold. The live name is then the only one, and an earlier switch
     * may have written it inside its hold, after its node's last snapshot.
     */
    public void confirmLiveNamesSafe(long ageMs) {
        new LastCopy(survivors.other(), slots, accepted).confirmSafe(ageMs, Excused.WHAT_IT_LACKS);
    }

    private void confirmSafe(long ageMs, Excused unlessAccepted) {
        confirmReplicated();
        Namespace others = survivors.other();
        Protection before = Protection.of(others.cluster(), others.scope(slots).slots());
        // The old names' nodes evict what they did before the job, so their policy never blocks the way back.
        (survivors.isNew() ? before : before.allowingEviction())
                .confirmKeptBy(
                        survivors.cluster(),
                        survivors.scope(slots).slots(),
                        ageMs,
                        accepted ? Excused.NO_SAVE_POINTS : unlessAccepted);
    }
}
