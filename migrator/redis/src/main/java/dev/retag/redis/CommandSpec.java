package dev.retag.redis;

import dev.retag.redis.KeySpec.Use;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One command of the server's table. */
public final class CommandSpec {
    private static final int[] FIRST = {1};
    private static final int[] NONE = {};
    private static final int KEY_SPECS = 8;
    private static final int SUBCOMMANDS = 9;

    private final String name;
    private final int arity;
    private final Set<String> flags;
    private final List<CommandSpec> subcommands;
    private final List<KeySpec> keys;
    private final boolean opaque;
    private final boolean firstOnly;
    private final boolean readOnly;
    private final boolean sorts;

    /** Takes one entry of the reply to COMMAND or COMMAND INFO. */
    public CommandSpec(ReplyTree described) {
        List<? extends ReplyTree> entry = described.items();
        name = entry.get(0).text().toLowerCase(Locale.ROOT);
        arity = (int) entry.get(1).number();
        flags = entry.get(2).items().stream().map(ReplyTree::text).collect(Collectors.toUnmodifiableSet());
        readOnly = flags.contains("readonly");
        sorts = name.equals("sort") || name.equals("sort_ro");
        subcommands = part(entry, SUBCOMMANDS).stream().map(CommandSpec::new).toList();
        List<KeySpec> found = findKeys(entry);
        opaque = found == null;
        keys = found == null ? List.of() : found;
        firstOnly = keys.size() == 1 && keys.get(0).isFirstArgument();
    }

    private static List<? extends ReplyTree> part(List<? extends ReplyTree> entry, int index) {
        return entry.size() > index ? entry.get(index).items() : List.of();
    }

    /** Null if the command has keys that nothing places. */
    private @Nullable List<KeySpec> findKeys(List<? extends ReplyTree> entry) {
        if (KnownKeys.MISDECLARED.containsKey(name)) {
            return KnownKeys.MISDECLARED.get(name);
        }
        Set<KeySpec> specs = new LinkedHashSet<>();
        for (ReplyTree each : part(entry, KEY_SPECS)) {
            KeySpec spec = KeySpec.read(each, readOnly);
            if (spec == null) {
                return KnownKeys.UNDESCRIBED.get(name);
            }
            specs.add(spec);
        }
        // Subcommands that have a key, such as OBJECT ENCODING and XINFO STREAM, all have it in the same place.
        subcommands.forEach(subcommand -> specs.addAll(subcommand.keys));
        if (!specs.isEmpty()) {
            return List.copyOf(specs);
        }
        if (KnownKeys.UNDESCRIBED.containsKey(name) || flags.contains("movablekeys")) {
            return KnownKeys.UNDESCRIBED.get(name);
        }
        int first = (int) entry.get(3).number();
        int last = (int) entry.get(4).number();
        int step = (int) Math.max(1, entry.get(5).number());
        Use use = readOnly ? Use.READ : Use.WRITE;
        return first > 0 ? List.of(KeySpec.range(first, last < 0 ? last : last - first, step, use)) : List.of();
    }

    /** In lower case. A subcommand's is as in {@code client|setname}. */
    public String name() {
        return name;
    }

    /** Whether the server lists this flag, such as {@code write} or {@code blocking}. */
    public boolean has(String flag) {
        return flags.contains(flag);
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /** Whether it has keys, and the server does not say where. */
    public boolean isOpaque() {
        return opaque;
    }

    public List<KeySpec> keySpecs() {
        return keys;
    }

    /** Whether its one key is its first argument. */
    public boolean hasOnlyFirstKey() {
        return firstOnly;
    }

    /** Empty before Redis 7.0, which does not list them. */
    public List<CommandSpec> subcommands() {
        return subcommands;
    }

    /** The subcommand that these words call, or null if the server lists none of that name. */
    public @Nullable CommandSpec subcommand(CommandWords words) {
        return subcommands.stream()
                .filter(each -> words.is(1, each.name.substring(name.length() + 1)))
                .findFirst()
                .orElse(null);
    }

    /** The name among them. */
    public int fewestWords() {
        return Math.abs(arity);
    }

    /** Whether the number of arguments is one that the command takes. */
    public boolean accepts(CommandWords words) {
        return arity < 0 ? words.size() >= -arity : words.size() == arity;
    }

    /** The positions of the keys and shard channels, ascending. The array may be shared. */
    public int[] keyPositions(CommandWords words) {
        if (keys.isEmpty()) {
            return NONE;
        }
        return firstOnly && words.size() > 1
                ? FIRST
                : mark(words, null).stream().toArray();
    }

    /** The positions of the keys that are used in this way. A key that stands twice has two positions. */
    public BitSet positions(CommandWords words, Use use) {
        return mark(words, use);
    }

    private BitSet mark(CommandWords words, @Nullable Use use) {
        BitSet positions = new BitSet();
        for (KeySpec spec : keys) {
            if (use != null && use != spec.use()) {
                continue;
            }
            if (sorts && !spec.keyword().isEmpty()) {
                sortOptions(words, spec.keyword()).forEach(positions::set);
            } else {
                spec.mark(words, positions);
            }
        }
        if (name.equals("migrate") && words.size() > 3 && words.argument(3).length() == 0) {
            positions.clear(3);
        }
        return positions;
    }

    /** The positions of SORT's BY and GET patterns. Each has a star, and stands for the keys that it reads. */
    public int[] patternPositions(CommandWords words) {
        return !sorts
                ? NONE
                : IntStream.concat(sortOptions(words, "by"), sortOptions(words, "get"))
                        .filter(at -> words.argument(at).toString().contains("*"))
                        .sorted()
                        .toArray();
    }

    /** The values of one option. The options are read in turn, since a value may be spelt like an option. */
    private static IntStream sortOptions(CommandWords words, String option) {
        List<Integer> values = new ArrayList<>();
        for (int at = 2; at + 1 < words.size(); at++) {
            if (words.is(at, option)) {
                values.add(at + 1);
            }
            at += words.is(at, "by") || words.is(at, "get") || words.is(at, "store") ? 1 : 0;
        }
        return values.stream().mapToInt(at -> at);
    }
}
