package dev.retag.engine.shadow;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Reply;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Tells the commands that can change a key from those that only mention it. It asks the server about each once. */
final class CommandTable {
    /** Commands that read their other keys, with the place of the one that they write. */
    private static final Map<String, Integer> DESTINATIONS = Map.ofEntries(
            Map.entry("SUNIONSTORE", 1),
            Map.entry("SINTERSTORE", 1),
            Map.entry("SDIFFSTORE", 1),
            Map.entry("ZUNIONSTORE", 1),
            Map.entry("ZINTERSTORE", 1),
            Map.entry("ZDIFFSTORE", 1),
            Map.entry("ZRANGESTORE", 1),
            Map.entry("GEOSEARCHSTORE", 1),
            Map.entry("BITOP", 2),
            Map.entry("COPY", 2));

    /** Commands that read their first key, and write only the one after a STORE option. */
    private static final Set<String> MAY_STORE = Set.of("SORT", "GEORADIUS", "GEORADIUSBYMEMBER");

    /** @param step 0 if a key may be anywhere */
    private record Spec(boolean writes, long firstKey, long lastKey, long step) {}

    private final Commands node;
    private final Map<String, Spec> specs = new ConcurrentHashMap<>();

    CommandTable(Commands node) {
        this.node = node;
    }

    /** Asks nobody, and so may be called on a connection's thread. */
    boolean isKnownNotToWrite(String command) {
        Spec spec = specs.get(command);
        return spec != null && !spec.writes();
    }

    boolean changesKey(MonitoredWrite write) {
        Spec spec = specs.get(write.name());
        if (spec == null) {
            spec = ask(write.name());
            specs.put(write.name(), spec);
        }
        if (!spec.writes()) {
            return false;
        }
        Integer destination = DESTINATIONS.get(write.name());
        if (destination != null) {
            return write.isKey(destination);
        }
        if (MAY_STORE.contains(write.name())) {
            return IntStream.range(2, write.size())
                    .anyMatch(i -> write.word(i).startsWith("STORE") && write.isKey(i + 1));
        }
        long last = spec.lastKey() < 0 ? write.size() + spec.lastKey() : spec.lastKey();
        for (long i = spec.firstKey(); spec.step() > 0 && i <= last; i += spec.step()) {
            if (write.isKey((int) i)) {
                return true;
            }
        }
        return spec.step() == 0;
    }

    private Spec ask(String command) {
        Reply info = node.call(Command.of("COMMAND", "INFO", command)).items().get(0);
        if (info.isNil()) {
            return new Spec(true, 0, 0, 0);
        }
        List<Reply> parts = info.items();
        List<String> flags = parts.get(2).items().stream().map(Reply::text).toList();
        long step = flags.contains("movablekeys") ? 0 : parts.get(5).number();
        return new Spec(
                flags.contains("write"), parts.get(3).number(), parts.get(4).number(), step);
    }
}
