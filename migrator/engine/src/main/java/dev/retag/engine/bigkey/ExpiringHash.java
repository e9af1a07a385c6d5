package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.value.types.Chunks;
import java.util.List;
import java.util.UUID;

/**
 * Overwrites or deletes a big hash whose fields keep expiring. Every expiry trips WATCH as a write would, so such a hash
 * never counts as unchanged. It is therefore read under a name that nobody else knows, while its own, now absent, is
 * watched. Whatever happens, it is put back.
 */
final class ExpiringHash {
    private static final Script MOVE = JobLock.fencedScript(ExpiringHash.class, "move.lua");

    private ExpiringHash() {}

    /** Runs the write if the standby still holds what was seen, and throws {@link Chunks.Changed} otherwise. */
    static ServerReply ifStill(
            JobLock lock, Namespace side, Key key, ChunkedKey standby, Contents seen, Command write) {
        // A hash that someone is really writing must stay where it is.
        standby.confirmByRereading(seen);

        Key aside = OwnKeys.inSlot(key.slot(), lock.job() + ":aside:" + UUID.randomUUID());
        String note = (side.isNew() ? "new " : "old ") + aside + " " + key;
        lock.update(new Change().set(Field.ASIDE, lock.name(), note));
        lock.awaitReplicas();
        try {
            standby.connection().call(MOVE.on(List.of(key, aside), lock));
            standby.watchAbsent();
            if (!seen.couldBecome(standby.read(aside, element -> {}), standby.now())) {
                throw new Chunks.Changed();
            }
            return standby.ifUnchanged(List.of(MOVE.on(List.of(aside, key), lock), write))
                    .get(1);
        } finally {
            putBack(side.clusters(), lock, lock.name(), note);
        }
    }

    /** Returns a key that this note says may be aside. If its name has been written meanwhile, both are kept. */
    static void putBack(ClusterPair clusters, JobLock lock, String runner, String note) {
        String[] parts = note.split(" ", 3);
        Cluster cluster = parts[0].equals("new") ? clusters.target() : clusters.source();
        Key aside = Key.parse(parts[1]);
        Key key = Key.parse(parts[2]);
        lock.outwaitDoubt();
        long moved = cluster.retrying(() -> {
            var node = cluster.topology().owner(key.slot());
            long reply =
                    cluster.on(node).call(MOVE.on(List.of(aside, key), lock)).number();
            ReplicaBarrier.await(cluster, List.of(node));
            return reply;
        });
        lock.update(new Change().remove(Field.ASIDE, runner));
        if (moved < 0) {
            String message = "Something wrote " + key
                    + " while retag was checking it under another name. Both are kept: "
                    + key + " has the new fields, and " + aside + " has all that it held before. Stop that writer, copy"
                    + " the fields that are still wanted from the second key to the first, and run again.";
            throw new RetagException(Exit.DIFFERENCES, message, null, null);
        }
    }
}
