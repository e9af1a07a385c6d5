package dev.retag.redis.split;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.CommandWords;
import dev.retag.redis.KeySpec;
import dev.retag.redis.lua.LuaScript;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One key of an operation, and how the operation uses it. */
public record KeyUse(Key key, Tie tie, boolean writes) {
    /**
     * The keys of one command in order, and then SORT's patterns.
     *
     * @param script what the command runs, if that is a script whose text is known
     */
    public static List<KeyUse> of(CommandSpec spec, CommandWords words, @Nullable LuaScript script) {
        Splitting splitting = Splitting.of(spec, words);
        int[] positions = spec.keyPositions(words);
        int[] patterns = spec.patternPositions(words);
        BitSet written = spec.positions(words, KeySpec.Use.WRITE);
        List<KeyUse> uses = new ArrayList<>();
        for (int i = 0; i < positions.length; i++) {
            Tie tie = switch (splitting) {
                case VALUES, COUNTS, PAIRS -> Tie.NONE;
                case OPERANDS -> patterns.length > 0 ? Tie.PATTERN : Tie.NONE;
                case TRANSFER -> i == 0 ? Tie.SOURCE : Tie.NONE;
                case SCRIPT ->
                    script == null || script.escapes()
                            ? Tie.UNREADABLE
                            : script.needsAtOnce(i) ? Tie.REPLY_USED : Tie.NONE;
                case NEVER -> whyNever(spec);
            };
            uses.add(new KeyUse(words.argument(positions[i]), tie, written.get(positions[i])));
        }
        for (int at : patterns) {
            uses.add(new KeyUse(CommandTable.withoutField(words.argument(at)), Tie.PATTERN, false));
        }
        return uses;
    }

    private static Tie whyNever(CommandSpec spec) {
        if (spec.name().startsWith("fcall")) {
            return Tie.UNREADABLE;
        }
        return spec.name().equals("watch")
                ? Tie.WATCHED
                : spec.has("blocking") || spec.name().matches("b[lrz].*(pop|move).*|xread.*")
                        ? Tie.BLOCKS
                        : Tie.ALL_OR_NOTHING;
    }

    /**
     * The same for a command inside MULTI. There it runs whole on the tag of its keys, whichever that is.
     *
     * @param home equal for keys that will share a tag
     */
    public static List<KeyUse> inTransaction(CommandSpec spec, CommandWords words, Function<Key, ?> home) {
        List<KeyUse> uses = of(spec, words, null);
        boolean works = Splitting.of(spec, words).isTagByTag()
                || uses.stream().map(use -> home.apply(use.key)).distinct().count() <= 1;
        return uses.stream()
                .map(use -> new KeyUse(use.key, works ? Tie.NONE : Tie.NESTED, use.writes))
                .toList();
    }

    /** The keys of a {@code cross-slot} sighting. */
    public static List<KeyUse> of(Sighting sighting) {
        return IntStream.range(0, sighting.keys().size())
                .mapToObj(i -> new KeyUse(
                        sighting.keys().get(i),
                        i < sighting.ties().size() ? Tie.parse(sighting.ties().get(i)) : Tie.UNKNOWN,
                        true))
                .toList();
    }

    /** Null unless the mapping parts these keys. The arguments are those of {@link Sighting#crossSlot}. */
    public static @Nullable Sighting sighting(
            Mapping mapping, boolean separate, String command, List<KeyUse> uses, String detail) {
        return Sighting.crossSlot(
                mapping,
                separate,
                command,
                uses.stream().map(KeyUse::key).toList(),
                uses.stream().map(use -> use.tie.word()).toList(),
                detail);
    }
}
