package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.JobLock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Deletes old names that were judged under a change feed, without reading them again. A write before the WATCH is
 * reported by the feed, and one after it voids the transaction.
 */
record WatchedDelete(StandbyWrites ordering, DeleteEvents events) {
    private static final Script DELETE = JobLock.fencedScript(WatchedDelete.class, "discard.lua", "delete.lua");

    /** A server compares each key of a WATCH with all that its connection watches already. */
    private static final int KEYS_A_CONNECTION = 48;

    private static final int MAX_CONNECTIONS = 12;

    /** Reading fewer keys than this again takes fewer round trips. */
    private static final int FEWEST_KEYS = 4;

    /** Returns the keys that are left. */
    List<NamePair> delete(
            List<NamePair> pairs,
            UnaryOperator<List<NamePair>> unchanged,
            KeyStore.OwnWrites own,
            LongConsumer deleted) {
        List<NamePair> left = new ArrayList<>();
        List<List<NamePair>> groups = new ArrayList<>();
        for (List<NamePair> all : pairs.stream()
                .collect(Collectors.groupingBy(pair -> pair.oldName().slot()))
                .values()) {
            for (List<NamePair> group : cut(all, KEYS_A_CONNECTION)) {
                if (group.size() < FEWEST_KEYS) {
                    left.addAll(group);
                } else {
                    groups.add(group);
                }
            }
        }
        // A batch is small where memory is short, and each connection takes some.
        for (List<List<NamePair>> round :
                cut(groups, Math.min(MAX_CONNECTIONS, 1 + pairs.size() / KEYS_A_CONNECTION))) {
            List<Integer> slots = round.stream().map(WatchedDelete::slotOf).toList();
            left.addAll(
                    ordering.standby().cluster().alone(slots, links -> delete(links, round, unchanged, own, deleted)));
        }
        return left;
    }

    /** Each group has a connection and a transaction of its own, and all share the feed's barriers. */
    private List<NamePair> delete(
            List<Link> links,
            List<List<NamePair>> groups,
            UnaryOperator<List<NamePair>> unchanged,
            KeyStore.OwnWrites own,
            LongConsumer deleted) {
        List<List<ServerReply>> opened =
                callEach(links, i -> List.of(naming("WATCH", groups.get(i)), Command.of("MULTI")));
        for (int i = 0; i < links.size(); i++) {
            links.get(i).served(opened.get(i)).forEach(ServerReply::orThrow);
        }
        List<NamePair> watched = groups.stream().flatMap(List::stream).toList();
        List<NamePair> chosen = unchanged.apply(watched);
        Set<NamePair> left = new HashSet<>();
        if (chosen.size() < watched.size()) {
            left.addAll(watched);
            chosen.forEach(left::remove);
        }
        List<List<NamePair>> toDelete = left.isEmpty()
                ? groups
                : groups.stream()
                        .map(group -> group.stream()
                                .filter(pair -> !left.contains(pair))
                                .toList())
                        .toList();
        List<List<ServerReply>> ended = own.unreported(
                chosen,
                () -> callEach(
                        links,
                        i -> List.of(
                                script(links.get(i).node(), slotOf(groups.get(i)), toDelete.get(i)),
                                Command.of("EXEC"))));
        // The scratch name never exists, and keeps the command whole where no key was chosen.
        List<List<ServerReply>> existing = callEach(
                links,
                i -> List.of(naming("EXISTS", toDelete.get(i)).add(StandbyWrites.discardedIn(slotOf(groups.get(i))))));
        for (int i = 0; i < links.size(); i++) {
            // A node that is out of memory refuses transactions, and still runs the script that deletes one key.
            ServerReply result = ended.get(i).get(1);
            boolean done = result.isList() && !result.items().get(0).isError();
            if (done) {
                deleted.accept(result.items().get(0).number());
            } else {
                links.get(i).close();
            }
            if (!done || links.get(i).served(existing.get(i)).get(0).number() > 0) {
                left.addAll(toDelete.get(i));
            }
        }
        return List.copyOf(left);
    }

    private Command script(ServerNode node, int slot, List<NamePair> pairs) {
        StandbyWrites.Companion mark = ordering.markIn(slot);
        List<Key> keys = new ArrayList<>(List.of(StandbyWrites.discardedIn(slot), mark.hash()));
        keys.addAll(ordering.standby().names(pairs));
        return DELETE.on(keys, ordering.lock(), mark.field(), mark.value(), events.deletesSilently(node) ? 1 : 0);
    }

    /** Sends each connection its pipeline, all at once. Even after a fault, no write is left unanswered and unnoted. */
    private static List<List<ServerReply>> callEach(List<Link> links, IntFunction<List<Command>> pipeline) {
        if (links.isEmpty()) {
            return new ArrayList<>();
        }
        int last = links.size() - 1;
        Supplier<List<ServerReply>> sent = links.get(last).send(pipeline.apply(last));
        List<List<ServerReply>> replies;
        List<ServerReply> own;
        try {
            replies = callEach(links.subList(0, last), pipeline);
        } finally {
            own = sent.get();
        }
        replies.add(own);
        return replies;
    }

    private static <T> List<List<T>> cut(List<T> items, int most) {
        List<List<T>> parts = new ArrayList<>();
        for (int from = 0; from < items.size(); from += most) {
            parts.add(items.subList(from, Math.min(items.size(), from + most)));
        }
        return parts;
    }

    private static int slotOf(List<NamePair> group) {
        return group.get(0).oldName().slot();
    }

    private static Command naming(String verb, List<NamePair> pairs) {
        Command command = Command.of(verb);
        pairs.forEach(pair -> command.add(pair.oldName()));
        return command;
    }
}
