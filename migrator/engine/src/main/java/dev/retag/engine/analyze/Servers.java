package dev.retag.engine.analyze;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the primaries say of themselves, read before the scan adds its own commands.
 *
 * @param measuresMemory whether MEMORY USAGE is allowed
 */
record Servers(ClusterTopology topology, Map<ServerNode, ServerInfo> info, long keys, boolean measuresMemory) {
    static Servers read(Cluster cluster) {
        ClusterTopology topology = cluster.refresh();
        Map<ServerNode, ServerInfo> info = new LinkedHashMap<>();
        long keys = 0;
        for (ServerNode node : topology.primaries()) {
            info.put(node, cluster.info(node, "stats", "memory"));
            keys += cluster.on(node).call(Command.of("DBSIZE")).number();
        }
        return new Servers(topology, info, keys, cluster.allows(Right.MEMORY));
    }

    String ownerOf(int slot) {
        return topology.owner(slot).address();
    }
}
