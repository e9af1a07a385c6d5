package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.JobLock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Deletes old names that were compared with their receipts under a change feed, without reading them again. A write
 * before the WATCH is reported by the feed, and one after it aborts the transaction.
 */
record WatchedDelete(StandbyWrites ordering, DeleteEvents events) {
    private static final Script DELETE = JobLock.fencedScript(WatchedDelete.class, "discard.lua", "delete.lua");

    /** A server compares each key of a WATCH with all that its connection watches already. */
    private static final int KEYS_A_CONNECTION = 64;

    private static final int MAX_CONNECTIONS = 16;

    /** Reading fewer keys than this again takes fewer round trips. */
    private static final int MIN_KEYS = 4;

    /** The groups whose transactions ran, and the keys that were not deleted. */
    private record Result(List<List<NamePair>> gone, List<NamePair> left) {}

    /** Returns the keys that are left. */
    List<NamePair> delete(
            List<NamePair> pairs,
            UnaryOperator<List<NamePair>> unchanged,
            KeyStore.OwnWrites own,
            LongConsumer deleted) {
        List<NamePair> left = new ArrayList<>();
        List<List<NamePair>> groups = new ArrayList<>();
        for (List<NamePair> all : bySlot(pairs)) {
            for (List<NamePair> group : cut(all, KEYS_A_CONNECTION)) {
                if (group.size() < MIN_KEYS) {
                    left.addAll(group);
                } else {
                    groups.add(group);
                }
            }
        }
        Cluster cluster = ordering.standby().cluster();
        List<List<NamePair>> gone = new ArrayList<>();
        // A batch is small where memory is short, and each connection takes some.
        for (List<List<NamePair>> round :
                cut(groups, Math.min(MAX_CONNECTIONS, 1 + pairs.size() / KEYS_A_CONNECTION))) {
            List<Integer> slots = round.stream().map(WatchedDelete::slotOf).toList();
            Result result = cluster.alone(slots, links -> delete(links, round, unchanged, own, deleted));
            gone.addAll(result.gone());
            left.addAll(result.left());
        }
        // A name that was written right after its delete may have had its invalidation dropped as retag's own.
        List<ServerReply> existing = cluster.callAll(
                gone.stream().map(group -> naming("EXISTS", group)).toList());
        for (int i = 0; i < gone.size(); i++) {
            if (existing.get(i).number() > 0) {
                left.addAll(gone.get(i));
            }
        }
        return left;
    }

    /** Each group has a connection and a transaction of its own, and all share the feed's barriers. */
    private Result delete(
            List<Link> links,
            List<List<NamePair>> groups,
            UnaryOperator<List<NamePair>> unchanged,
            KeyStore.OwnWrites own,
            LongConsumer deleted) {
        List<List<ServerReply>> opened =
                callEach(links, i -> List.of(naming("WATCH", groups.get(i)), Command.of("MULTI")));
        List<NamePair> watched = new ArrayList<>();
        for (int i = 0; i < links.size(); i++) {
            links.get(i).served(opened.get(i)).forEach(ServerReply::orThrow);
            watched.addAll(groups.get(i));
        }
        List<NamePair> chosen = unchanged.apply(watched);
        Set<NamePair> changed = new HashSet<>();
        if (chosen.size() < watched.size()) {
            changed.addAll(watched);
            chosen.forEach(changed::remove);
        }
        List<List<NamePair>> toDelete = changed.isEmpty()
                ? groups
                : groups.stream()
                        .map(group -> group.stream()
                                .filter(pair -> !changed.contains(pair))
                                .toList())
                        .toList();
        List<List<ServerReply>> ended = own.unreported(
                chosen,
                () -> callEach(
                        links,
                        i -> List.of(
                                script(links.get(i).node(), slotOf(groups.get(i)), toDelete.get(i)),
                                Command.of("EXEC"))));
        Result result = new Result(new ArrayList<>(), new ArrayList<>(changed));
        for (int i = 0; i < links.size(); i++) {
            // A node that is out of memory refuses transactions, and still runs the script that deletes one key.
            ServerReply exec = ended.get(i).get(1);
            if (!exec.isList() || exec.items().get(0).isError()) {
                links.get(i).close();
                result.left().addAll(toDelete.get(i));
            } else if (!toDelete.get(i).isEmpty()) {
                deleted.accept(exec.items().get(0).number());
                result.gone().add(toDelete.get(i));
            }
        }
        return result;
    }

    private Command script(ServerNode node, int slot, List<NamePair> pairs) {
        StandbyWrites.Companion mark = ordering.markIn(slot);
        List<Key> keys = new ArrayList<>(List.of(StandbyWrites.discardedIn(slot), mark.hash()));
        keys.addAll(ordering.standby().names(pairs));
        return DELETE.on(keys, ordering.lock(), mark.field(), mark.value(), events.deletesSilently(node) ? 1 : 0);
    }

    /**
     * Sends each connection its pipeline, all at once. After a fault it still waits for the other replies, so that the
     * lock knows of every write in doubt.
     */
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

    private static Collection<List<NamePair>> bySlot(List<NamePair> pairs) {
        for (NamePair pair : pairs) {
            if (pair.oldName().slot() != slotOf(pairs)) {
                return pairs.stream()
                        .collect(Collectors.groupingBy(any -> any.oldName().slot()))
                        .values();
            }
        }
        return List.of(pairs);
    }

    private static int slotOf(List<NamePair> group) {
        return group.get(0).oldName().slot();
    }

    private static Command naming(String verb, List<NamePair> pairs) {
        Command command = new Command(null, 1 + pairs.size()).add(verb);
        pairs.forEach(pair -> command.add(pair.oldName()));
        return command;
    }
}
