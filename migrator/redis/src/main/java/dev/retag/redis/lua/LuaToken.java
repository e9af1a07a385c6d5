package dev.retag.redis.lua;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One token of Lua 5.1.
 *
 * @param text as written; for a string, what stands between its quotes
 */
record LuaToken(Kind kind, String text, int start, int end) {
    enum Kind {
        NAME,
        /** A keyword, an operator or a bracket. */
        SYMBOL,
        NUMBER,
        STRING,
        /** A string with a backslash, whose text is not its value. */
        ESCAPED_STRING
    }

    private static final Set<String> KEYWORDS = Set.of(
            "and break do else elseif end false for function if in local nil not or repeat return then true until while"
                    .split(" "));
    private static final List<String> LONG_OPERATORS = List.of("...", "..", "==", "~=", "<=", ">=");

    boolean is(String symbol) {
        return kind == Kind.SYMBOL && text.equals(symbol);
    }

    boolean isAny(Set<String> symbols) {
        return kind == Kind.SYMBOL && symbols.contains(text);
    }

    boolean isName(String name) {
        return kind == Kind.NAME && text.equals(name);
    }

    /** Leaves out comments and a shebang line. It never fails: the server reports a script that is not Lua. */
    static List<LuaToken> read(String source) {
        List<LuaToken> tokens = new ArrayList<>();
        int at = source.startsWith("#!") ? lineEnd(source, 0) : 0;
        while (at < source.length()) {
            if (source.charAt(at) <= ' ') {
                at++;
            } else if (source.startsWith("--", at)) {
                LuaToken block = longString(source, at + 2);
                at = block != null ? block.end : lineEnd(source, at);
            } else {
                LuaToken token = next(source, at);
                tokens.add(token);
                at = token.end;
            }
        }
        return tokens;
    }

    private static int lineEnd(String source, int from) {
        int at = from;
        while (at < source.length() && source.charAt(at) != '\n' && source.charAt(at) != '\r') {
            at++;
        }
        return at;
    }

    private static LuaToken next(String source, int start) {
        char first = source.charAt(start);
        int at = start + 1;
        if (isWordCharacter(first)) {
            boolean number = first <= '9';
            while (at < source.length()
                    && (isWordCharacter(source.charAt(at)) || (number && source.charAt(at) == '.'))) {
                at++;
            }
            String word = source.substring(start, at);
            return new LuaToken(
                    number ? Kind.NUMBER : KEYWORDS.contains(word) ? Kind.SYMBOL : Kind.NAME, word, start, at);
        }
        if (first == '"' || first == '\'') {
            while (at < source.length() && source.charAt(at) != first) {
                at += source.charAt(at) == '\\' ? 2 : 1;
            }
            String text = source.substring(start + 1, Math.min(at, source.length()));
            return new LuaToken(text.contains("\\") ? Kind.ESCAPED_STRING : Kind.STRING, text, start, at + 1);
        }
        LuaToken block = longString(source, start);
        if (block != null) {
            return block;
        }
        String symbol = LONG_OPERATORS.stream()
                .filter(operator -> source.startsWith(operator, start))
                .findFirst()
                .orElse(String.valueOf(first));
        return new LuaToken(Kind.SYMBOL, symbol, start, start + symbol.length());
    }

    private static boolean isWordCharacter(char c) {
        return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
    }

    /** Text in long brackets, such as {@code [==[text]==]}, if it begins here. */
    private static @Nullable LuaToken longString(String source, int start) {
        if (!source.startsWith("[", start)) {
            return null;
        }
        int at = start + 1;
        while (source.startsWith("=", at)) {
            at++;
        }
        if (!source.startsWith("[", at)) {
            return null;
        }
        String closing = "]" + source.substring(start + 1, at) + "]";
        int close = source.indexOf(closing, at);
        return new LuaToken(Kind.ESCAPED_STRING, "", start, close < 0 ? source.length() : close + closing.length());
    }
}
