package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.engine.check.traffic.KeyGroup;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The keys that the observed traffic changes in a way that no shadow can follow, each with such a command. */
final class WholeWrites implements Consumer<KeyGroup> {
    private static final int MAX_KEYS = 100_000;

    /** By the type that they can leave behind. In a script, that is all that ties a call to a key. */
    private static final Map<String, Set<String>> BY_TYPE = Map.of(
            "string", Set.of("SET", "SETEX", "PSETEX", "GETSET", "MSET", "BITOP"),
            "set", Set.of("SPOP", "SUNIONSTORE", "SINTERSTORE", "SDIFFSTORE"),
            "zset", Set.of("ZUNIONSTORE", "ZINTERSTORE", "ZDIFFSTORE", "ZRANGESTORE", "GEOSEARCHSTORE"));

    private static final Set<String> OF_ANY_TYPE = Set.of("DEL", "UNLINK", "RENAME", "RENAMENX");

    private final Map<Key, Set<String>> commands = new ConcurrentHashMap<>();

    @Override
    public void accept(KeyGroup group) {
        boolean plain = group.kind() == KeyGroup.Kind.COMMAND;
        for (String command : group.isUse() ? (group.command() + " " + group.calls()).split(" ", -1) : new String[0]) {
            boolean anyType =
                    OF_ANY_TYPE.contains(command) && (plain || group.keys().size() == 1);
            if (anyType || BY_TYPE.values().stream().anyMatch(names -> names.contains(command))) {
                boolean firstOnly = plain && !anyType && !command.equals("MSET");
                group.keys().stream().limit(firstOnly ? 1 : Long.MAX_VALUE).forEach(key -> note(key, command));
            }
        }
    }

    private void note(Key key, String command) {
        if (commands.size() < MAX_KEYS || commands.containsKey(key)) {
            commands.computeIfAbsent(key, unused -> new TreeSet<>()).add(command);
        }
    }

    Optional<String> commandOn(Key key, String type) {
        return commands.getOrDefault(key, Set.of()).stream()
                .filter(name -> OF_ANY_TYPE.contains(name)
                        || BY_TYPE.getOrDefault(type, Set.of()).contains(name))
                .findFirst();
    }
}
