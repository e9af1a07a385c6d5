package dev.retag.engine.survey;

import dev.retag.client.names.Slots;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** How many keys each slot holds, as the servers count them. */
public final class SlotCounts {
    private static final int PIPELINE = 1000;

    private SlotCounts() {}

    /** Indexed by slot. Empty where CLUSTER COUNTKEYSINSLOT is not allowed. */
    public static Optional<long[]> read(Cluster cluster) {
        return cluster.retrying(() -> {
            ClusterTopology topology = cluster.topology();
            long[] counts = new long[Slots.COUNT];
            for (ServerNode node : topology.primaries()) {
                int[] slots = topology.slotsOf(node).stream().toArray();
                for (int from = 0; from < slots.length; from += PIPELINE) {
                    List<ServerReply> replies = cluster.on(node)
                            .callAll(Arrays.stream(slots, from, Math.min(slots.length, from + PIPELINE))
                                    .mapToObj(slot -> Command.of("CLUSTER", "COUNTKEYSINSLOT", slot))
                                    .toList());
                    if (replies.get(0).isError()) {
                        return Optional.empty();
                    }
                    for (int i = 0; i < replies.size(); i++) {
                        counts[slots[from + i]] = replies.get(i).number();
                    }
                }
            }
            return Optional.of(counts);
        });
    }
}
