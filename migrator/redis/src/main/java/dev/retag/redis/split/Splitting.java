package dev.retag.redis.split;

import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandWords;
import dev.retag.redis.KeySpec;
import java.util.stream.IntStream;

/** The way in which a command works across tags. */
public enum Splitting {
    /** Sent tag by tag, with the values put back in order. It needs no entry in the plan. */
    VALUES,
    /** Sent tag by tag, with the counts added up. It needs no entry in the plan. */
    COUNTS,
    /** Sent tag by tag, each key with the value that follows it. */
    PAIRS,
    /** The first key gives, and the second receives. */
    TRANSFER,
    /** Its writes to other tags are put off. */
    SCRIPT,
    /** It writes one key at most. The others are copied beside that key. */
    OPERANDS,
    NEVER;

    public static Splitting of(CommandSpec spec, CommandWords words) {
        return switch (spec.name()) {
            case "mget" -> VALUES;
            case "del", "unlink", "exists", "touch" -> COUNTS;
            case "mset" -> words.size() % 2 == 1 ? PAIRS : NEVER;
            case "msetex" ->
                IntStream.range((int) Math.min(words.size(), 2 + 2 * Math.max(0, words.count(1))), words.size())
                                .anyMatch(at -> words.is(at, "nx") || words.is(at, "xx"))
                        ? NEVER
                        : PAIRS;
            case "rename", "smove", "lmove", "rpoplpush" -> TRANSFER;
            case "eval", "evalsha", "eval_ro", "evalsha_ro" -> SCRIPT;
            // The reply to XREAD names its keys, and a function can use any key.
            case "xread", "fcall", "fcall_ro", "migrate", "watch" -> NEVER;
            default ->
                spec.has("blocking") || spec.positions(words, KeySpec.Use.WRITE).cardinality() > 1 ? NEVER : OPERANDS;
        };
    }

    /** Whether each tag gets the same command with its own keys, which works inside MULTI too. */
    public boolean isTagByTag() {
        return this == VALUES || this == COUNTS || this == PAIRS;
    }

    /** Whether the proxy splits it, outside a transaction, whatever the plan says. */
    public boolean needsNoPlan() {
        return this == VALUES || this == COUNTS;
    }
}
