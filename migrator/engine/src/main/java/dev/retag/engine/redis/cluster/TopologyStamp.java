package dev.retag.engine.redis.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.List;

/**
 * The primaries of a set of slots and their run ids, as each reports them. A SCAN cursor and a change feed are good
 * only while this stays the same.
 *
 * @param digest changes with any restart, failover or slot move among these slots
 */
public record TopologyStamp(SlotSet slots, List<ServerNode> nodes, String digest) {
    private static final List<Command> QUESTIONS =
            List.of(ClusterNodes.ASK, Command.of("INFO", "server"), Command.of("INFO", "replication"));

    /** Throws {@link TransientFault} while one of the slots is being migrated or has just changed hands. */
    public static TopologyStamp of(Cluster cluster, SlotSet slots) {
        ClusterTopology topology = cluster.topology();
        List<ServerNode> nodes = topology.primariesOf(slots);
        List<List<ServerReply>> replies =
                List.copyOf(cluster.onEach(nodes, node -> QUESTIONS).values());
        StringBuilder facts = new StringBuilder();
        SlotSet unserved = slots;
        for (int i = 0; i < nodes.size(); i++) {
            ServerNode node = nodes.get(i);
            SlotSet claimed = claimed(node, replies.get(i).get(0).text(), slots);
            if (!claimed.equals(topology.slotsOf(node).intersect(slots))) {
                throw TransientFault.change("slots of " + node + " have changed hands");
            }
            ServerInfo info = ServerInfo.of(replies.get(i).subList(1, 3));
            facts.append(node.id())
                    .append(info.text("run_id"))
                    .append(info.text("master_replid"))
                    .append(claimed);
            unserved = unserved.minus(claimed);
        }
        if (!unserved.isEmpty()) {
            throw TransientFault.outage("no node serves slots " + unserved, null);
        }
        return new TopologyStamp(
                slots, nodes, new String(Script.sha1Hex(facts.toString().getBytes(UTF_8)), US_ASCII));
    }

    /** Throws {@link TransientFault} unless all is as it was. */
    public void confirm(Cluster cluster) {
        if (!of(cluster, slots).digest.equals(digest)) {
            throw TransientFault.change("a primary was replaced or a slot has moved");
        }
    }

    private static SlotSet claimed(ServerNode node, String clusterNodes, SlotSet wanted) {
        ClusterNodes.Member self = ClusterNodes.parse(clusterNodes).members().stream()
                .filter(member -> member.flags().contains("myself"))
                .findFirst()
                .orElseThrow(() -> TransientFault.change(node + " does not list itself in CLUSTER NODES"));
        self.migrating().filter(wanted::contains).findFirst().ifPresent(open -> {
            throw TransientFault.change("slot " + open + " of " + node
                    + " is being migrated; if nothing is resharding, close it with redis-cli --cluster fix");
        });
        return self.served().intersect(wanted);
    }
}
