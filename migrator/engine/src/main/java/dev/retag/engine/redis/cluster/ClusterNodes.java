package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One node's view of the cluster: its reply to CLUSTER NODES. */
record ClusterNodes(List<Member> members) {
    static final Command ASK = Command.of("CLUSTER", "NODES");

    /**
     * One line.
     *
     * @param primary the id of the node that it replicates, or "-"
     * @param slots ranges, and in square brackets the slots that are being migrated
     */
    record Member(ServerNode node, Set<String> flags, String primary, List<String> slots) {
        /** Whether the node is marked FAIL. One that is only PFAIL can still be elected. */
        boolean hasFailed() {
            return flags.contains("fail");
        }

        SlotSet served() {
            return SlotSet.parse(
                    slots.stream().filter(range -> !range.startsWith("[")).collect(Collectors.joining(",")));
        }

        IntStream migrating() {
            return slots.stream()
                    .filter(range -> range.startsWith("["))
                    .mapToInt(open -> Integer.parseInt(open.substring(1, open.indexOf('-'))));
        }
    }

    static ClusterNodes parse(String text) {
        return new ClusterNodes(text.lines().map(ClusterNodes::member).toList());
    }

    private static Member member(String line) {
        List<String> words = List.of(line.strip().split(" ", -1));
        String address = words.get(1).split("[@,]", 2)[0];
        int colon = address.lastIndexOf(':');
        return new Member(
                new ServerNode(
                        words.get(0), address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))),
                Set.copyOf(List.of(words.get(2).split(",", -1))),
                words.get(3),
                words.subList(8, words.size()));
    }

    Optional<Member> withId(String id) {
        return members.stream().filter(member -> member.node().id().equals(id)).findFirst();
    }

    /** The replicas that could be elected in this primary's place. */
    List<ServerNode> replicasOf(ServerNode primary) {
        return members.stream()
                .filter(member -> member.primary().equals(primary.id()) && !member.hasFailed())
                .map(Member::node)
                .toList();
    }
}
