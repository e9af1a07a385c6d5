package dev.retag.engine.check.traffic;

import dev.retag.client.names.Key;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Tie;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.List;
import java.util.Set;

/**
 * What one observed operation named.
 *
 * @param operation has at least one key; a script's include those it never declared
 * @param commands how many commands with keys the operation ran
 * @param client the host that sent it, or empty
 */
public record KeyGroup(Kind kind, KeyedOperation operation, int commands, String client) {
    private static final Set<String> SPLIT_BY_PROXY = Set.of("MGET", "DEL", "UNLINK", "EXISTS", "TOUCH");

    public enum Kind {
        COMMAND,
        TRANSACTION,
        SCRIPT,
        /** Beside a script's own group: the keys that it used and was given neither in KEYS nor in ARGV. */
        BUILT,
        /**
         * Beside the group of a function, or of a script that reaches the global {@code redis} table: the keys that it
         * used outside its KEYS. A proxy cannot map those, even if they stand whole in ARGV.
         */
        UNMAPPED,
        /** The one "key" is the pattern of a KEYS or SCAN. */
        PATTERN
    }

    /** One in which no key is tied. */
    public KeyGroup(Kind kind, String command, List<Key> keys, int commands, String calls) {
        this(
                kind,
                new KeyedOperation(
                        command,
                        KeyedOperation.alone(keys.stream()
                                .map(key -> new KeyUse(key, Tie.NONE, true))
                                .toList()),
                        calls,
                        "",
                        false),
                commands,
                "");
    }

    public String command() {
        return operation.command();
    }

    public List<Key> keys() {
        return operation.keys();
    }

    public String calls() {
        return operation.calls();
    }

    /** Whether the keys were used together, and must therefore share a slot. */
    public boolean isUse() {
        return kind == Kind.COMMAND || kind == Kind.TRANSACTION || kind == Kind.SCRIPT;
    }

    /** Whether a proxy sends a plain command of this name slot by slot, so that its keys need not stay together. */
    public static boolean isSplitByProxy(String command) {
        return SPLIT_BY_PROXY.contains(command);
    }
}
