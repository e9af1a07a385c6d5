package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.SlotMap;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Which primary serves each slot, as one node saw it at one moment. */
public final class ClusterTopology {
    private final SlotMap<ServerNode> map;
    private final List<ServerNode> primaries;

    /** Reads a CLUSTER SLOTS reply. */
    ClusterTopology(ServerReply reply, String askedHost, SlotMap.Hosts hosts) {
        map = new SlotMap<>(reply.items(), askedHost, hosts, ClusterTopology::node);
        primaries = map.primaries().stream()
                .sorted(Comparator.comparing(ServerNode::host).thenComparing(ServerNode::port))
                .toList();
    }

    static ServerNode node(SlotMap.Member member) {
        return new ServerNode(member.id(), member.host(), member.port());
    }

    /** The node that a redirect to this address means. */
    public ServerNode at(String host, int port) {
        return Objects.requireNonNullElse(map.announcedAt(host, port), new ServerNode("", host, port));
    }

    /** The nodes that serve slots, by address. */
    public List<ServerNode> primaries() {
        return primaries;
    }

    /** The nodes that serve any of these slots. */
    public List<ServerNode> primariesOf(SlotSet wanted) {
        return primaries.stream()
                .filter(node -> !slotsOf(node).intersect(wanted).isEmpty())
                .toList();
    }

    public List<ServerNode> replicasOf(ServerNode primary) {
        return map.replicasOf(primary);
    }

    public ServerNode owner(int slot) {
        ServerNode owner = map.owner(slot);
        if (owner == null) {
            throw TransientFault.outage("no node serves slot " + slot, null);
        }
        return owner;
    }

    public SlotSet slotsOf(ServerNode node) {
        return map.slotsOf(node);
    }

    /** These slots, and all others of the nodes that serve them. */
    public SlotSet slotsBeside(SlotSet some) {
        return primariesOf(some).stream().map(this::slotsOf).reduce(SlotSet.NONE, SlotSet::union);
    }

    /** Every node, primaries first. */
    public List<ServerNode> nodes() {
        return Stream.concat(primaries.stream(), map.nodes().stream())
                .distinct()
                .toList();
    }
}
