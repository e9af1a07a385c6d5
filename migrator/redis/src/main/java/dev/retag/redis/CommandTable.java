package dev.retag.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server's own list of commands, so that new versions and modules need no change here. Keys are found locally:
 * COMMAND GETKEYS would send every observed value back to a server.
 */
public final class CommandTable {
    private final List<CommandSpec> commands;
    private final @Nullable CommandSpec[] buckets;

    /** Takes the reply to COMMAND. */
    public CommandTable(ReplyTree table) {
        commands = table.items().stream()
                .map(CommandSpec::new)
                .sorted(Comparator.comparing(CommandSpec::name))
                .toList();
        buckets = new CommandSpec[Integer.highestOneBit(commands.size() + 1) * 8];
        for (CommandSpec command : commands) {
            int at = command.name().hashCode();
            while (buckets[at & (buckets.length - 1)] != null) {
                at++;
            }
            buckets[at & (buckets.length - 1)] = command;
        }
    }

    public @Nullable CommandSpec find(CommandWords words) {
        for (int at = words.nameHash(); ; at++) {
            CommandSpec command = buckets[at & (buckets.length - 1)];
            if (command == null || words.is(0, command.name())) {
                return command;
            }
        }
    }

    /** By name. */
    public List<CommandSpec> all() {
        return commands;
    }

    /**
     * All that must share a slot for this command: its keys, the channel of an SPUBLISH, and SORT's patterns without
     * their hash fields.
     */
    public List<Key> keysOf(CommandWords words) {
        CommandSpec spec = find(words);
        List<Key> keys = new ArrayList<>();
        if (spec == null || spec.name().endsWith("subscribe")) {
            return keys;
        }
        for (int at : spec.keyPositions(words)) {
            keys.add(words.argument(at));
        }
        for (int at : spec.patternPositions(words)) {
            keys.add(withoutField(words.argument(at)));
        }
        return keys;
    }

    /** The part of a SORT pattern that names keys: all before the {@code ->field} that follows its star. */
    public static Key withoutField(Key sortPattern) {
        String pattern = new String(sortPattern.bytes(), ISO_8859_1);
        int field = pattern.indexOf("->", pattern.indexOf('*'));
        return field < 0 || field + 2 == pattern.length()
                ? sortPattern
                : Key.of(pattern.substring(0, field).getBytes(ISO_8859_1));
    }
}
