package dev.retag.engine.survey;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.pace.Memory;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.ArrayList;
import java.util.List;

/**
 * A primary, as it stood when it was asked.
 *
 * @param source whether its cluster holds the old names
 * @param target whether its cluster gets the new names
 */
public record Primary(ServerNode node, SlotSet slots, boolean source, boolean target, int database, ServerInfo info) {
    /** Every primary of both clusters. */
    static List<Primary> of(ClusterPair clusters) {
        List<Primary> servers = new ArrayList<>();
        for (Cluster cluster : clusters.all()) {
            servers.addAll(cluster.retrying(() -> {
                ClusterTopology topology = cluster.topology();
                return topology.primaries().stream()
                        .map(node -> new Primary(
                                node,
                                topology.slotsOf(node),
                                cluster.equals(clusters.source()),
                                cluster.equals(clusters.target()),
                                cluster.access().database(),
                                cluster.info(node, "server", "memory", "keyspace")))
                        .toList();
            }));
        }
        return servers;
    }

    Memory memory() {
        return Memory.of(info);
    }

    /** {@link Memory#room()}, but negative where the node must first give memory back. */
    long room() {
        Memory now = memory();
        return new Memory(0, now.limit(), now.limited(), now.machine(), now.policy(), 0).room() - now.used();
    }

    long keys() {
        String counts = info.text("db" + database);
        return counts.isEmpty() ? 0 : Long.parseLong(counts.replaceAll("keys=(\\d+).*", "$1"));
    }

    /** The sum over its slots, if its cluster holds the old names. */
    long leaving(long[] bySlot) {
        return source ? sum(bySlot) : 0;
    }

    /** The sum over its slots, if its cluster gets the new names. */
    long arriving(long[] bySlot) {
        return target ? sum(bySlot) : 0;
    }

    private long sum(long[] bySlot) {
        return slots.stream().mapToLong(slot -> bySlot[slot]).sum();
    }
}
