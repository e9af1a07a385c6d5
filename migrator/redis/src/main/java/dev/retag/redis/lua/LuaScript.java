package dev.retag.redis.lua;

import dev.retag.redis.CommandSpec;
import dev.retag.redis.CommandTable;
import dev.retag.redis.lua.LuaCall.Argument;
import dev.retag.redis.lua.LuaCall.DeclaredKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a script's text shows of its keys. Where the text leaves a doubt, the answer is the cautious one. */
public final class LuaScript {
    /** Commands whose arguments or replies hold names beyond their key specifications, or that see the whole node. */
    private static final Pattern NAMES_ELSEWHERE = Pattern.compile(
            "keys|scan|randomkey|dbsize|flush.*|spublish|sort.*|xread.*|b.pop(min|max)?|.*mpop|.*\\..*");

    private final boolean escapes;
    private final List<LuaCall> deferrable = new ArrayList<>();
    private final Set<String> commands = new TreeSet<>();

    /** The declared keys that a call which cannot be put off may use. */
    private final Set<Integer> neededAtOnce = new HashSet<>();

    private boolean plain;
    private boolean commandsKnown;
    private boolean computesKeysAtOnce;
    private boolean defersComputedKeys;

    /** The source has one character for each byte. */
    public LuaScript(String source, CommandTable table) {
        LuaCallFinder found = new LuaCallFinder(source);
        escapes = found.escapes;
        commandsKnown = !escapes && !found.hidesCalls;
        computesKeysAtOnce = !commandsKnown;
        plain = commandsKnown;
        Set<Integer> leaked = new HashSet<>(found.leakedKeys);
        found.calls.forEach(call -> read(call, table.find(call), leaked));
        plain &= leaked.isEmpty();
        if (computesKeysAtOnce) {
            neededAtOnce.addAll(leaked);
        }
    }

    private void read(LuaCall call, @Nullable CommandSpec spec, Set<Integer> leaked) {
        commandsKnown &= spec != null;
        if (spec != null) {
            commands.add(spec.name());
        }
        boolean defers = spec != null
                && spec.hasOnlyFirstKey()
                && spec.has("write")
                && call.size() > 1
                && call.reply() != LuaCall.ReplyUse.USED
                && !escapes;
        if (defers) {
            deferrable.add(call);
        }
        BitSet keys = spec == null ? null : keyPositions(call, spec);
        plain &= keys != null
                && spec != null
                && !NAMES_ELSEWHERE.matcher(spec.name()).matches();
        for (int at = keys == null ? 0 : 1; at < call.size(); at++) {
            Argument argument = call.arguments().get(at);
            Integer index = argument instanceof DeclaredKey key
                    ? (Integer) key.index()
                    : argument instanceof LuaCall.AllKeys ? (Integer) DeclaredKey.ANY : null;
            boolean isKey = keys == null || keys.get(at);
            if (index != null && (!isKey || argument instanceof LuaCall.AllKeys) && !namesOnlyKeysFrom(spec, at)) {
                leaked.add(index);
            }
            if (index != null && isKey && !defers) {
                neededAtOnce.add(index);
            }
            if (index == null && isKey) {
                plain = false;
                computesKeysAtOnce |= !defers;
                defersComputedKeys |= defers;
            }
        }
    }

    /** Null if which arguments are keys depends on values that the text does not show. */
    private static @Nullable BitSet keyPositions(LuaCall call, CommandSpec spec) {
        int[] positions = spec.keyPositions(call);
        boolean fixed = !spec.isOpaque()
                && (positions.length > 0 || spec.keySpecs().isEmpty())
                && spec.keySpecs().stream()
                        .allMatch(keys -> keys.keyword().isEmpty()
                                && (!call.openEnded()
                                        || spec.hasOnlyFirstKey()
                                        || namesOnlyKeysFrom(spec, call.size() - 1))
                                && (!keys.counted() || call.count(keys.begin() + keys.a()) >= 0));
        BitSet keys = new BitSet();
        IntStream.of(positions).forEach(keys::set);
        return fixed ? keys : null;
    }

    /** As for DEL and MGET. */
    private static boolean namesOnlyKeysFrom(@Nullable CommandSpec spec, int position) {
        return spec != null
                && spec.keySpecs().stream()
                        .anyMatch(keys -> !keys.counted()
                                && keys.keyword().isEmpty()
                                && keys.begin() <= position
                                && keys.a() == -1
                                && keys.step() == 1);
    }

    /** Whether it uses its KEYS as keys and for nothing else, and no other key. It then runs unchanged under any names. */
    public boolean isPlain() {
        return plain;
    }

    /** Whether it could reach the server round a local {@code redis} table. */
    public boolean escapes() {
        return escapes;
    }

    /** The commands that it calls; null if it works any of them out as it runs. */
    public @Nullable Set<String> commands() {
        return commandsKnown ? commands : null;
    }

    /** The writes to one key whose replies it drops or only returns, in the order of the text. */
    public List<LuaCall> deferrableCalls() {
        return deferrable;
    }

    /** Whether one of those writes has a key that is not simply one of its KEYS. */
    public boolean defersComputedKeys() {
        return defersComputedKeys;
    }

    /** Whether it may need this declared key, from 0, for anything but a write that can be put off. */
    public boolean needsAtOnce(int key) {
        return escapes || neededAtOnce.contains(key) || neededAtOnce.contains(DeclaredKey.ANY);
    }
}
