package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds names whose other name does not exist, without reading any value. */
public final class Orphans {
    private Orphans() {}

    /** Lists one side, and hands over each page's number of names and its orphans, on the calling thread. */
    public static void each(
            Namespace side, SlotSet targetSlots, Pacer pacer, BiConsumer<Integer, List<NamePair>> page) {
        KeyScan.each(side.cluster(), side.scope(targetSlots), names -> {
            pacer.admit(0);
            List<NamePair> pairs = pairsOf(side, targetSlots, names);
            page.accept(pairs.size(), absentOn(side.other(), pairs));
        });
    }

    static List<NamePair> among(Namespace side, SlotSet targetSlots, List<Key> names) {
        return absentOn(side.other(), pairsOf(side, targetSlots, names));
    }

    private static List<NamePair> pairsOf(Namespace side, SlotSet targetSlots, List<Key> names) {
        List<NamePair> pairs = new ArrayList<>(names.size());
        for (Key name : names) {
            NamePair pair = side.pairOf(name);
            if (pair != null && targetSlots.contains(pair.newName().slot())) {
                pairs.add(pair);
            }
        }
        return pairs;
    }

    /** One EXISTS for each slot's names. Only if its count is too low is each name checked by itself. */
    private static List<NamePair> absentOn(Namespace side, List<NamePair> pairs) {
        List<List<NamePair>> groups = List.copyOf(pairs.stream()
                .collect(Collectors.groupingBy(pair -> side.name(pair).slot()))
                .values());
        List<ServerReply> counts = side.cluster()
                .callAll(groups.stream().map(group -> exists(side, group)).toList());
        List<NamePair> suspects = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            if (counts.get(i).number() < groups.get(i).size()) {
                suspects.addAll(groups.get(i));
            }
        }
        List<ServerReply> found = side.cluster()
                .callAll(suspects.stream()
                        .map(pair -> exists(side, List.of(pair)))
                        .toList());
        return IntStream.range(0, suspects.size())
                .filter(i -> found.get(i).number() == 0)
                .mapToObj(suspects::get)
                .toList();
    }

    private static Command exists(Namespace side, List<NamePair> pairs) {
        Command exists = Command.of("EXISTS");
        pairs.forEach(pair -> exists.add(side.name(pair)));
        return exists;
    }
}
