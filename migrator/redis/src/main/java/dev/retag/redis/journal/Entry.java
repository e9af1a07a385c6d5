package dev.retag.redis.journal;

import dev.retag.redis.ReplyTree;
import dev.retag.redis.lua.LuaFiles;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An open entry, as it was read at one moment. It holds live names: no switch happens while an entry is open.
 *
 * @param place that of its main part
 * @param readAt the time on that node, in Unix seconds
 * @param earlier the entries of the same slot that were open before it
 */
public record Entry(int place, Header header, List<Deferred> commands, long readAt, List<Header> earlier) {
    /** Version 1 stores this byte before an entry's commands, and readers skip it. */
    public static final String PREFIX = "o";

    private static final String READ = LuaFiles.oneLine(Entry.class, "read.lua");
    private static final String CLOSE = LuaFiles.oneLine(Entry.class, "close.lua");

    public static List<String> reading(int place, String id) {
        return List.of(
                "EVAL", READ, "2", JournalKeys.journal(place), JournalKeys.commands(place, id), Header.start(id));
    }

    /** Takes the reply to {@link #reading}. Null if it is not open; {@link IllegalArgumentException} if it is damaged. */
    public static @Nullable Entry read(int place, List<? extends ReplyTree> reply) {
        if (reply.isEmpty()) {
            return null;
        }
        Header header = Header.read(reply.get(2).raw());
        String commands = reply.get(1).raw();
        if (header == null || commands.isEmpty()) {
            throw new IllegalArgumentException("its commands are missing");
        }
        return new Entry(
                place,
                header,
                Deferred.read(commands.substring(PREFIX.length())),
                reply.get(0).number(),
                headers(reply.get(3)));
    }

    /** Takes the reply to an LRANGE of a journal. */
    public static List<Header> headers(ReplyTree list) {
        return list.items().stream()
                .map(item -> Header.read(item.raw()))
                .filter(Objects::nonNull)
                .toList();
    }

    public static List<String> closing(int place, Header header) {
        return List.of(
                "EVAL",
                CLOSE,
                "2",
                JournalKeys.journal(place),
                JournalKeys.commands(place, header.id()),
                header.text());
    }

    /** Its commands by place, in their order. */
    public List<Part> parts() {
        Map<Integer, List<Integer>> byPlace = IntStream.range(0, commands.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> Header.placeOf(commands.get(i).key()), LinkedHashMap::new, Collectors.toList()));
        Set<String> keys = earlier.isEmpty() ? Set.of() : new HashSet<>(header.keys());
        Map<Integer, Set<String>> before = new HashMap<>();
        for (Header other : earlier) {
            other.keys().stream()
                    .filter(keys::contains)
                    .forEach(key -> before.computeIfAbsent(Header.placeOf(key), any -> new LinkedHashSet<>())
                            .add(other.id()));
        }
        return byPlace.entrySet().stream()
                .map(part ->
                        new Part(this, part.getKey(), part.getValue(), before.getOrDefault(part.getKey(), Set.of())))
                .toList();
    }
}
