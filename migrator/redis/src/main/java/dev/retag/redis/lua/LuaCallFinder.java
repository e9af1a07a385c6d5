package dev.retag.redis.lua;

import dev.retag.redis.lua.LuaCall.Argument;
import dev.retag.redis.lua.LuaCall.DeclaredKey;
import dev.retag.redis.lua.LuaCall.ReplyUse;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Finds a script's calls, and follows KEYS and {@code redis.call} through locals such as {@code local key = KEYS[1]}.
 * Scopes are not tracked: a name that is used in any other way, anywhere, is not followed.
 */
final class LuaCallFinder {
    /** Each of these reaches the global {@code redis} table, round any local one. */
    private static final Set<String> ESCAPES = Set.of("_G", "getfenv", "setfenv", "loadstring", "load");

    final List<LuaCall> calls = new ArrayList<>();

    /** The declared keys that are used other than as a whole argument of a call. */
    final Set<Integer> leakedKeys = new HashSet<>();

    boolean escapes;

    /** Whether {@code redis.call} is reached in a way that is not followed, as in {@code pcall(redis.call, ...)}. */
    boolean hidesCalls;

    private final LuaSyntax lua;
    private final Map<String, Integer> keyAliases = new HashMap<>();
    private final Map<String, Boolean> callAliases = new HashMap<>();
    private final Map<String, List<Integer>> mentions = new HashMap<>();

    /** The tokens whose use is known. */
    private final BitSet explained = new BitSet();

    LuaCallFinder(String source) {
        lua = new LuaSyntax(source);
        for (int at = 0; at < lua.size(); at++) {
            if (lua.isVariable(at)) {
                mentions.computeIfAbsent(lua.get(at).text(), name -> new ArrayList<>())
                        .add(at);
            } else if (lua.get(at).is("local")) {
                readLocals(at + 1);
            } else if (lua.get(at).is("for")) {
                readLoop(at);
            }
        }
        escapes = ESCAPES.stream().anyMatch(mentions::containsKey) || assignsToRedis();
        dropAliasesWithOtherUses();
        for (int at = 0; at < lua.size(); at++) {
            readCall(at);
        }
        for (int at = explained.nextClearBit(0); at < lua.size(); at = explained.nextClearBit(at + 1)) {
            noteOtherUse(at);
        }
    }

    /** A server refuses that, and a local {@code redis} table would not. */
    private boolean assignsToRedis() {
        List<Integer> all = mentions.getOrDefault("redis", List.of());
        IntPredicate assigned = at -> lua.startsStatement(at)
                && lua.get(lua.get(at + 1).is(".") ? at + 3 : at + 1).is("=");
        return all.stream().anyMatch(assigned::test)
                && all.stream()
                        .allMatch(at -> assigned.test(at) || lua.get(at + 1).is("."));
    }

    private void readLocals(int firstName) {
        int lastName = firstName;
        while (lua.get(lastName + 1).is(",")) {
            lastName += 2;
        }
        int value = lastName + 2;
        for (int name = firstName;
                name <= lastName && lua.get(value - 1).is(name == firstName ? "=" : ",");
                name += 2) {
            int last = isCallFunction(value) ? value + 2 : endOfIndexedKey(value);
            if (last < 0 || !lua.endsExpression(last)) {
                return;
            }
            String alias = lua.get(name).text();
            if (isCallFunction(value)) {
                boolean catches = lua.get(last).isName("pcall");
                hidesCalls |=
                        !callAliases.computeIfAbsent(alias, any -> catches).equals(catches);
            } else {
                keyAliases.merge(alias, keyIndex(value), (one, other) -> one.equals(other) ? one : DeclaredKey.ANY);
            }
            explained.set(name);
            explained.set(value);
            value = last + 2;
        }
    }

    /** {@code for _, key in ipairs(KEYS)}. */
    private void readLoop(int at) {
        boolean overKeys = lua.get(at + 2).is(",") && lua.get(at + 4).is("in") && isCallWithKeys(at + 5, "ipairs");
        if (overKeys) {
            keyAliases.put(lua.get(at + 3).text(), DeclaredKey.ANY);
            explained.set(at + 3);
            explained.set(at + 7);
        }
    }

    /** An alias that is assigned again, or is also a parameter, may hold anything. Then its key counts as leaked. */
    private void dropAliasesWithOtherUses() {
        BitSet arguments = new BitSet();
        for (int at = 0; at < lua.size(); at++) {
            int opening = openingOfCall(at);
            if (opening >= 0) {
                lua.argumentBounds(opening).stream().filter(lua::endsExpression).forEach(arguments::set);
            }
        }
        keyAliases.entrySet().removeIf(alias -> {
            boolean other = mentions.getOrDefault(alias.getKey(), List.of()).stream()
                    .anyMatch(at -> !explained.get(at) && !arguments.get(at));
            if (other) {
                leakedKeys.add(alias.getValue());
            }
            return other;
        });
        hidesCalls |= callAliases
                .keySet()
                .removeIf(alias -> mentions.getOrDefault(alias, List.of()).stream()
                        .anyMatch(at -> !explained.get(at) && openingOfCall(at) < 0));
    }

    private boolean isRedis(int at) {
        return lua.isVariable(at) && (lua.get(at).isName("redis") || lua.get(at).isName("server"));
    }

    private boolean isCallFunction(int at) {
        return isRedis(at)
                && lua.get(at + 1).is(".")
                && (lua.get(at + 2).isName("call") || lua.get(at + 2).isName("pcall"));
    }

    /** The parenthesis of the call that begins here, or -1. */
    private int openingOfCall(int at) {
        int next = isCallFunction(at)
                ? at + 3
                : lua.isVariable(at) && callAliases.containsKey(lua.get(at).text()) ? at + 1 : -1;
        return lua.get(next).is("(") && !lua.get(at - 1).is("function") ? next : -1;
    }

    private boolean isCallWithKeys(int at, String function) {
        return lua.get(at).isName(function)
                && lua.get(at + 1).is("(")
                && lua.get(at + 2).isName("KEYS")
                && lua.get(at + 3).is(")");
    }

    /** The closing bracket of a {@code KEYS[...]} that begins here, or -1. */
    private int endOfIndexedKey(int at) {
        return lua.get(at).isName("KEYS") && lua.get(at + 1).is("[") ? lua.closing(at + 1) : -1;
    }

    private int keyIndex(int at) {
        boolean literal = endOfIndexedKey(at) == at + 3
                && lua.get(at + 2).kind() == LuaToken.Kind.NUMBER
                && lua.get(at + 2).text().matches("[1-9]\\d{0,6}");
        return literal ? Integer.parseInt(lua.get(at + 2).text()) - 1 : DeclaredKey.ANY;
    }

    private void readCall(int at) {
        int opening = openingOfCall(at);
        if (opening < 0) {
            return;
        }
        explained.set(at);
        int closing = lua.closing(opening);
        List<Integer> bounds = lua.argumentBounds(opening);
        List<Argument> arguments = IntStream.range(1, bounds.size())
                .mapToObj(i -> readArgument(bounds.get(i - 1), bounds.get(i) - 2))
                .toList();
        calls.add(new LuaCall(
                lua.get(at).start(),
                lua.get(opening - 1).end(),
                opening == at + 1
                        ? callAliases.getOrDefault(lua.get(at).text(), false)
                        : lua.get(at + 2).isName("pcall"),
                arguments,
                lua.get(closing - 1).is(")") || lua.get(closing - 1).is("..."),
                replyUse(at, closing)));
    }

    private Argument readArgument(int first, int last) {
        LuaToken token = lua.get(first);
        if (first == last && (token.kind() == LuaToken.Kind.STRING || token.kind() == LuaToken.Kind.NUMBER)) {
            return new LuaCall.Literal(token.text());
        }
        if (first == last && lua.isVariable(first) && keyAliases.containsKey(token.text())) {
            return new DeclaredKey(keyAliases.get(token.text()));
        }
        if (endOfIndexedKey(first) == last) {
            explained.set(first);
            return new DeclaredKey(keyIndex(first));
        }
        if (isCallWithKeys(first, "unpack") && last == first + 3) {
            explained.set(first + 2);
            return new LuaCall.AllKeys();
        }
        return new LuaCall.Computed();
    }

    private ReplyUse replyUse(int first, int last) {
        if (!lua.endsExpression(last)) {
            return ReplyUse.USED;
        }
        if (lua.startsStatement(first)) {
            return ReplyUse.DROPPED;
        }
        if (lua.isReturned(first, last)) {
            return ReplyUse.RETURNED;
        }
        boolean keptOnlyToReturn = lua.get(first - 3).is("local")
                && lua.get(first - 1).is("=")
                && mentions.getOrDefault(lua.get(first - 2).text(), List.of()).stream()
                        .allMatch(at -> at == first - 2 || lua.isReturned(at, at));
        return keptOnlyToReturn ? ReplyUse.RETURNED : ReplyUse.USED;
    }

    private void noteOtherUse(int at) {
        if (isRedis(at)) {
            hidesCalls |= isCallFunction(at) || !lua.get(at + 1).is(".");
        } else if (lua.isVariable(at)
                && lua.get(at).isName("KEYS")
                && !(lua.get(at - 1).is("#") && !lua.get(at + 1).is("["))) {
            leakedKeys.add(keyIndex(at));
        }
    }
}
