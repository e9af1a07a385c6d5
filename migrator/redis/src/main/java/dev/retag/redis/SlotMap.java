package dev.retag.redis;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which primary serves each slot, as one node's CLUSTER SLOTS showed it. Immutable.
 *
 * @param <N> the caller's type for a node
 */
public final class SlotMap<N> {
    /** A node can announce two hosts: its IP address and its host name. */
    public enum Hosts {
        PREFERRED,
        OTHER
    }

    /** A node at the address that is to be dialled. */
    public record Member(String id, String host, int port) {}

    private static final Pattern IP_ADDRESS = Pattern.compile("[\\d.]+|.*:.*");

    private final List<@Nullable N> owners = new ArrayList<>(Collections.nCopies(Slots.COUNT, null));
    private final Map<N, SlotSet> slots = new LinkedHashMap<>();
    private final Map<N, List<N>> replicas = new LinkedHashMap<>();
    private final Map<String, N> byAnnouncedAddress = new HashMap<>();
    private final List<N> primaries;
    private final List<N> nodes;

    /** A node that announces no host is at {@code askedHost}, where the reply came from. */
    public SlotMap(List<? extends ReplyTree> ranges, String askedHost, Hosts hosts, Function<Member, N> toNode) {
        Map<N, BitSet> owned = new HashMap<>();
        for (ReplyTree range : ranges) {
            List<? extends ReplyTree> parts = range.items();
            int from = (int) parts.get(0).number();
            int to = (int) parts.get(1).number() + 1;
            List<N> shard = parts.stream()
                    .skip(2)
                    .map(node -> read(node.items(), askedHost, hosts, toNode))
                    .toList();
            owners.subList(from, to).replaceAll(any -> shard.get(0));
            owned.computeIfAbsent(shard.get(0), any -> new BitSet()).set(from, to);
            replicas.put(shard.get(0), shard.subList(1, shard.size()));
        }
        primaries = owned.entrySet().stream()
                .sorted(Comparator.comparingInt(owner -> owner.getValue().nextSetBit(0)))
                .map(Map.Entry::getKey)
                .toList();
        primaries.forEach(node -> slots.put(node, SlotSet.of(owned.getOrDefault(node, new BitSet()))));
        nodes = Stream.concat(primaries.stream(), replicas.values().stream().flatMap(List::stream))
                .distinct()
                .toList();
    }

    private N read(List<? extends ReplyTree> parts, String askedHost, Hosts hosts, Function<Member, N> toNode) {
        String announced = parts.get(0).isNil() ? "" : parts.get(0).text();
        String preferred = announced.isEmpty() || announced.equals("?") ? askedHost : announced;
        int port = (int) parts.get(1).number();
        String host = hosts == Hosts.PREFERRED || parts.size() < 4
                ? preferred
                : Stream.of("hostname", "ip")
                        .map(parts.get(3)::field)
                        .filter(Objects::nonNull)
                        .map(ReplyTree::text)
                        .filter(other -> !other.isEmpty())
                        .findFirst()
                        .orElse(preferred);
        String id = parts.size() > 2 ? parts.get(2).text() : "";
        return byAnnouncedAddress.computeIfAbsent(
                preferred + ":" + port, any -> toNode.apply(new Member(id, host, port)));
    }

    /**
     * Which hosts to dial. Host names, if the operator's seed is one of them, since a TLS certificate may fit only
     * those. Otherwise what the nodes prefer, or the other kind if no node can be reached that way.
     *
     * @param seeds as {@code host:port}
     * @return null if neither can be reached
     */
    public static @Nullable Hosts chooseHosts(
            List<? extends ReplyTree> ranges,
            String askedHost,
            Collection<String> seeds,
            Predicate<List<Member>> anyReachable) {
        List<Member> preferred = new SlotMap<>(ranges, askedHost, Hosts.PREFERRED, member -> member).nodes();
        List<Member> others = new SlotMap<>(ranges, askedHost, Hosts.OTHER, member -> member)
                .nodes().stream().filter(member -> !preferred.contains(member)).toList();
        if (others.stream()
                .filter(member -> !IP_ADDRESS.matcher(member.host()).matches())
                .anyMatch(member -> seeds.contains(member.host() + ":" + member.port()))) {
            return Hosts.OTHER;
        }
        if (preferred.isEmpty() || anyReachable.test(preferred)) {
            return Hosts.PREFERRED;
        }
        return !others.isEmpty() && anyReachable.test(others) ? Hosts.OTHER : null;
    }

    public @Nullable N owner(int slot) {
        return owners.get(slot);
    }

    /** The node that a redirect to this address means, or null if it is not listed. */
    public @Nullable N announcedAt(String host, int port) {
        return byAnnouncedAddress.get(host + ":" + port);
    }

    /** In the order of their first slots. */
    public List<N> primaries() {
        return primaries;
    }

    public List<N> replicasOf(N primary) {
        return replicas.getOrDefault(primary, List.of());
    }

    public SlotSet slotsOf(N node) {
        return slots.getOrDefault(node, SlotSet.NONE);
    }

    /** The primaries, then the replicas. */
    public List<N> nodes() {
        return nodes;
    }
}
