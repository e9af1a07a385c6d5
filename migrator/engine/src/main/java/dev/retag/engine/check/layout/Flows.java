package dev.retag.engine.check.layout;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Finds which BullMQ queues a flow connects: a parent job lists the keys of its children. */
final class Flows {
    private static final String WAITING = ":dependencies";
    private static final String FINISHED = ":processed";
    private static final int PARENTS_OF_A_QUEUE = 500;
    private static final int MAX_PARENTS = 20_000;
    private static final int BATCH = 100;
    private static final int CHILDREN = 50;

    private final List<String> lists = new ArrayList<>();
    private final Map<String, Integer> byQueue = new HashMap<>();

    void offer(String name) {
        if ((name.endsWith(WAITING) || name.endsWith(FINISHED)) && lists.size() < MAX_PARENTS) {
            String queue = name.substring(0, name.lastIndexOf(':', name.lastIndexOf(':') - 1) + 1);
            if (byQueue.merge(queue, 1, Integer::sum) <= PARENTS_OF_A_QUEUE) {
                lists.add(name);
            }
        }
    }

    /** One flow for each pair of queues, and for each queue that has flows within itself. */
    List<Libraries.Flow> read(Commands cluster, Libraries known) {
        Map<Key, Unit> parents = new LinkedHashMap<>();
        lists.stream()
                .map(Unit::key)
                .forEach(list -> known.ownerOf(list)
                        .filter(unit -> unit.layout().equals(Layouts.BULLMQ))
                        .ifPresent(unit -> parents.put(list, unit)));
        List<Key> keys = List.copyOf(parents.keySet());
        Map<List<String>, Libraries.Flow> flows = new LinkedHashMap<>();
        for (int from = 0; from < keys.size(); from += BATCH) {
            List<Key> batch = keys.subList(from, Math.min(keys.size(), from + BATCH));
            List<ServerReply> pages = cluster.callAll(batch.stream()
                    .map(list -> Command.of(isSet(list) ? "SSCAN" : "HSCAN", list, 0, "COUNT", CHILDREN))
                    .toList());
            for (int i = 0; i < batch.size(); i++) {
                Key list = batch.get(i);
                Unit parent = Objects.requireNonNull(parents.get(list));
                List<ServerReply> items =
                        pages.get(i).isList() ? pages.get(i).items().get(1).items() : List.of();
                for (int at = 0; at < items.size(); at += isSet(list) ? 1 : 2) {
                    Key job = Key.of(items.get(at).bytes());
                    known.ownerOf(job)
                            .ifPresent(child -> flows.putIfAbsent(
                                    List.of(parent.name(), child.name()),
                                    new Libraries.Flow(parent, child, list, job)));
                }
            }
        }
        return List.copyOf(flows.values());
    }

    private static boolean isSet(Key list) {
        return Unit.text(list).endsWith(WAITING);
    }
}
