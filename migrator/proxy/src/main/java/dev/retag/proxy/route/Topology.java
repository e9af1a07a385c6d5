package dev.retag.proxy.route;

import static java.util.Objects.requireNonNullElse;

import dev.retag.client.names.Slots;
import dev.retag.proxy.resp.Reply;
import dev.retag.redis.SlotMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which primary serves each slot of the home cluster and of the target cluster, if there is one. Immutable. */
public final class Topology {
    private static final SlotMap<Node> NO_SLOTS = read(false, List.of(), "", SlotMap.Hosts.PREFERRED);
    public static final Topology UNKNOWN = new Topology(NO_SLOTS, NO_SLOTS);

    private final SlotMap<Node> home;
    private final SlotMap<Node> target;
    private final int stamp;

    private Topology(SlotMap<Node> home, SlotMap<Node> target) {
        this.home = home;
        this.target = target;
        this.stamp = IntStream.range(0, 2 * Slots.COUNT)
                .map(place -> Objects.hashCode(owner(place)))
                .reduce(0, (hash, next) -> 31 * hash + next);
    }

    /** With one cluster as a node's CLUSTER SLOTS shows it. */
    public Topology with(Node sender, Reply slots, SlotMap.Hosts hosts) {
        SlotMap<Node> map = read(sender.onTarget(), slots.items(), sender.host(), hosts);
        return sender.onTarget() ? new Topology(home, map) : new Topology(map, target);
    }

    private static SlotMap<Node> read(boolean onTarget, List<Reply> ranges, String askedHost, SlotMap.Hosts hosts) {
        return new SlotMap<>(ranges, askedHost, hosts, member -> new Node(onTarget, member.host(), member.port()));
    }

    public SlotMap<Node> cluster(boolean onTarget) {
        return onTarget ? target : home;
    }

    /** Takes a {@link Location#place}. */
    public @Nullable Node owner(int place) {
        return cluster(place >= Slots.COUNT).owner(place % Slots.COUNT);
    }

    /** Those that can hold live keys under this naming: a target cluster counts only once something is switched to it. */
    public List<Node> primaries(Naming naming) {
        return naming.usesTarget()
                ? Stream.concat(home.primaries().stream(), target.primaries().stream())
                        .toList()
                : home.primaries();
    }

    public boolean isPrimary(Node node) {
        return cluster(node.onTarget()).primaries().contains(node);
    }

    public boolean isListed(Node node) {
        return cluster(node.onTarget()).nodes().contains(node);
    }

    /** What to dial for an address that a node gave, as in MOVED. */
    public Node dialled(Node announced) {
        return requireNonNullElse(
                cluster(announced.onTarget()).announcedAt(announced.host(), announced.port()), announced);
    }

    /** Changes when a slot's owner does, and is the same in every proxy. */
    public int stamp() {
        return stamp;
    }
}
