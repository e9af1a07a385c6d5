package dev.retag.redis.lua;

import dev.retag.redis.CommandTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What the text of a function library shows. Where it leaves a doubt, the answer is the cautious one. */
public final class LuaLibrary {
    private static final Set<String> BEGINS_A_CALL = Set.of("(", "{");

    private final String source;
    private final LuaSyntax lua;

    /** Where each {@code redis.register_function} begins. */
    private final List<Integer> registrations;

    private final LuaScript asOneScript;
    private final boolean keepsState;

    /** The source has one character for each byte. */
    public LuaLibrary(String source, CommandTable table) {
        this.source = source;
        this.lua = new LuaSyntax(source);
        this.registrations = IntStream.range(0, lua.size())
                .filter(this::isRegistration)
                .boxed()
                .toList();
        this.asOneScript = new LuaScript(replace(keyParameters()), table);
        this.keepsState = findState();
    }

    /** Whether its functions use the keys that they are given as keys and for nothing else, and no other key. */
    public boolean isPlain() {
        return asOneScript.isPlain();
    }

    /** Whether {@link #asScript} does what a call does. It does not if the library keeps values between calls. */
    public boolean runsAsScript() {
        return !keepsState && !asOneScript.escapes();
    }

    /** A script that calls one of the functions, with the library's line numbers. */
    public String asScript(String function, List<String> flags) {
        SortedMap<Integer, String> changes = new TreeMap<>();
        registrations.forEach(at -> changes.putAll(Map.of(at, "retag_register", at + 1, "", at + 2, "")));
        String text = replace(changes);
        return "#!lua flags=" + String.join(",", flags) + "\n"
                + "local retag_callback local function retag_register(name, callback) "
                + "if type(name) == 'table' then name, callback = name.function_name, name.callback end "
                + "if name == '" + function + "' then retag_callback = callback end end "
                + "local function retag_library() " + text.substring(text.indexOf('\n') + 1)
                + "\nend retag_library() return retag_callback(KEYS, ARGV)";
    }

    private boolean isRegistration(int at) {
        return lua.isVariable(at)
                && !lua.isInFunction(at)
                && (lua.get(at).isName("redis") || lua.get(at).isName("server"))
                && lua.get(at + 1).is(".")
                && lua.get(at + 2).isName("register_function")
                && lua.get(at + 3).isAny(BEGINS_A_CALL);
    }

    private boolean isInRegistration(int at) {
        return registrations.stream().anyMatch(start -> at >= start && at <= lua.closing(start + 3));
    }

    /** Renames the first parameter to KEYS in each function that only the server calls. */
    private SortedMap<Integer, String> keyParameters() {
        SortedMap<Integer, String> changes = new TreeMap<>();
        for (int at = 0; at < lua.size(); at++) {
            int parameter = lua.get(at).is("function") && !lua.isInFunction(at) ? keyParameter(at) : -1;
            if (parameter >= 0 && lua.isVariable(parameter)) {
                mentions(lua.get(parameter).text(), parameter, lua.closing(at))
                        .forEach(mention -> changes.put(mention, mention == parameter ? "_" : "KEYS"));
            }
        }
        return changes;
    }

    private int keyParameter(int function) {
        if (lua.get(function + 1).is("(")) {
            return isInRegistration(function) ? function + 2 : -1;
        }
        boolean onlyRegistered = lua.get(function - 1).is("local")
                && mentions(lua.get(function + 1).text(), function + 2, lua.size())
                        .allMatch(at -> isInRegistration(at) && !lua.isInFunction(at));
        return onlyRegistered ? function + 3 : -1;
    }

    private IntStream mentions(String name, int from, int to) {
        return IntStream.range(from, to)
                .filter(at -> lua.isVariable(at) && lua.get(at).isName(name));
    }

    /** State needs a table or a closure that is made at load, or a variable from then that a function assigns. */
    private boolean findState() {
        Set<String> outer = new HashSet<>();
        List<String> assigned = new ArrayList<>();
        for (int at = 0; at < lua.size(); at++) {
            if (lua.isInFunction(at)) {
                if (lua.isVariable(at) && isAssigned(at)) {
                    assigned.add(lua.get(at).text());
                }
                if (lua.get(at - 1).is("function") && !lua.isInFunction(at - 1) && lua.isVariable(at)) {
                    outer.add(lua.get(at).text());
                }
            } else if (isCallAtLoad(at) || (lua.get(at).is("{") && !isInRegistration(at))) {
                return true;
            } else if (lua.isVariable(at) && !isInRegistration(at)) {
                outer.add(lua.get(at).text());
            }
        }
        return assigned.stream().anyMatch(outer::contains);
    }

    private boolean isCallAtLoad(int at) {
        LuaToken before = lua.get(at - 1);
        LuaToken token = lua.get(at);
        return (before.kind() == LuaToken.Kind.NAME || before.is(")") || before.is("]"))
                && (token.isAny(BEGINS_A_CALL)
                        || token.kind() == LuaToken.Kind.STRING
                        || token.kind() == LuaToken.Kind.ESCAPED_STRING)
                && !isRegistration(at - 3);
    }

    private boolean isAssigned(int at) {
        if (lua.get(at - 1).is("function")) {
            return lua.isInFunction(at - 1) && !lua.get(at - 2).is("local");
        }
        int next = at + 1;
        if (lua.get(next).is(",")) {
            // The other targets of an assignment to several.
            while (next < lua.size() && isPartOfTargets(next)) {
                next = lua.get(next).is("[") ? lua.closing(next) + 1 : next + 1;
            }
        }
        return lua.get(next).is("=") && !lua.get(at - 1).is("local");
    }

    private boolean isPartOfTargets(int at) {
        LuaToken token = lua.get(at);
        return token.is(",")
                || token.is(".")
                || token.is("[")
                || (token.kind() == LuaToken.Kind.NAME
                        && (lua.get(at - 1).is(",") || lua.get(at - 1).is(".")));
    }

    /** The source with other text for these tokens. */
    private String replace(SortedMap<Integer, String> changes) {
        StringBuilder text = new StringBuilder();
        int from = 0;
        for (Map.Entry<Integer, String> change : changes.entrySet()) {
            LuaToken token = lua.get(change.getKey());
            text.append(source, from, token.start()).append(change.getValue());
            from = token.end();
        }
        return text.append(source, from, source.length()).toString();
    }
}
