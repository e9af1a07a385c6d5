package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A primary that is cut off from its peers goes on answering for a while, so its own CLUSTER SLOTS does not prove that
 * it still owns its slots.
 */
public final class Majority {
    private Majority() {}

    /** Throws {@link TransientFault} unless most primaries see each primary serve the slots that retag sends it. */
    public static void confirm(Cluster cluster) {
        ClusterTopology topology = cluster.topology();
        Map<ServerNode, ClusterNodes> views = new LinkedHashMap<>();
        cluster.onEach(topology.primaries(), node -> List.of(ClusterNodes.ASK))
                .forEach((node, replies) ->
                        views.put(node, ClusterNodes.parse(replies.get(0).text())));
        for (ServerNode primary : topology.primaries()) {
            List<ServerNode> doubters = views.entrySet().stream()
                    .filter(view -> !isServing(view.getValue(), primary, topology.slotsOf(primary)))
                    .map(Map.Entry::getKey)
                    .toList();
            if (2 * doubters.size() >= views.size()) {
                cluster.askFirst(doubters.get(doubters.size() - 1));
                throw TransientFault.change(primary + " does not serve its slots in the eyes of most primaries;"
                        + " check its link to them with CLUSTER NODES");
            }
        }
    }

    private static boolean isServing(ClusterNodes view, ServerNode primary, SlotSet slots) {
        return view.withId(primary.id())
                .filter(member -> !member.hasFailed() && !member.flags().contains("fail?"))
                .filter(member -> slots.minus(member.served()).isEmpty())
                .isPresent();
    }
}
