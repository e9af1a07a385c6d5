package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Node;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.SlotMap;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Which primary serves each slot, as one node saw it at one moment. */
public final class Topology {
    private final SlotMap<Node> map;
    private final List<Node> primaries;

    /** Reads a CLUSTER SLOTS reply. */
    Topology(Reply reply, String askedHost, SlotMap.Hosts hosts) {
        map = new SlotMap<>(reply.items(), askedHost, hosts, Topology::node);
        primaries = map.primaries().stream()
                .sorted(Comparator.comparing(Node::host).thenComparing(Node::port))
                .toList();
    }

    static Node node(SlotMap.Member member) {
        return new Node(member.id(), member.host(), member.port());
    }

    /** The node that a redirect to this address means. */
    public Node at(String host, int port) {
        return Objects.requireNonNullElse(map.announcedAt(host, port), new Node("", host, port));
    }

    /** The nodes that serve slots, by address. */
    public List<Node> primaries() {
        return primaries;
    }

    /** The nodes that serve any of these slots. */
    public List<Node> primariesOf(SlotSet wanted) {
        return primaries.stream()
                .filter(node -> !slotsOf(node).intersect(wanted).isEmpty())
                .toList();
    }

    public List<Node> replicasOf(Node primary) {
        return map.replicasOf(primary);
    }

    public Node owner(int slot) {
        Node owner = map.owner(slot);
        if (owner == null) {
            throw TransientFault.outage("no node serves slot " + slot, null);
        }
        return owner;
    }

    public SlotSet slotsOf(Node node) {
        return map.slotsOf(node);
    }

    /** These slots, and all others of the nodes that serve them. */
    public SlotSet slotsBeside(SlotSet some) {
        return primariesOf(some).stream().map(this::slotsOf).reduce(SlotSet.NONE, SlotSet::union);
    }

    /** Every node, primaries first. */
    public List<Node> nodes() {
        return Stream.concat(primaries.stream(), map.nodes().stream())
                .distinct()
                .toList();
    }
}
