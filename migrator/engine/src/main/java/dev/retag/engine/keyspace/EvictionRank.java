package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.Arrays;
import java.util.List;

/** How a node chooses what to evict. A copy gets its original's rank, or a whole tag would count as just used. */
enum EvictionRank {
    NONE,
    IDLETIME,
    FREQ;

    static EvictionRank of(MemoryGuard guard, Cluster cluster) {
        String policy = guard.evictionPolicy(cluster);
        return policy.endsWith("-lru") ? IDLETIME : policy.endsWith("-lfu") ? FREQ : NONE;
    }

    /** Each key's rank, or -1 where its node ranks keys another way. It is asked first, since reading can change it. */
    long[] read(Cluster cluster, List<Key> keys) {
        long[] ranks = new long[keys.size()];
        Arrays.fill(ranks, -1);
        if (this != NONE) {
            List<ServerReply> replies = cluster.callAll(
                    keys.stream().map(key -> Command.of("OBJECT", this, key)).toList());
            Arrays.setAll(
                    ranks,
                    i -> replies.get(i).isError() || replies.get(i).isNil()
                            ? -1
                            : replies.get(i).number());
        }
        return ranks;
    }

    /** The option of RESTORE that sets this key's rank, or nothing. */
    String optionFor(StoredKey key) {
        return this == NONE || key.rank() < 0 ? "" : name();
    }
}
