package dev.retag.redis.lua;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** A script's tokens, with the brackets and functions that enclose each. */
final class LuaSyntax {
    private static final LuaToken EDGE = new LuaToken(LuaToken.Kind.SYMBOL, ";", 0, 0);
    private static final Set<String> OPENING = Set.of("(", "[", "{", "function", "do", "if", "repeat");
    private static final Set<String> CLOSING = Set.of(")", "]", "}", "end", "until");

    /** What a statement can follow, besides a name or a literal. */
    private static final Set<String> BEFORE_STATEMENT =
            Set.of(";", "then", "do", "else", "end", "repeat", ")", "]", "}", "nil", "true", "false", "...");

    /** What can follow a whole expression, besides a name. */
    private static final Set<String> AFTER_EXPRESSION = Set.of(
            ";",
            ",",
            ")",
            "]",
            "}",
            "local",
            "return",
            "if",
            "for",
            "while",
            "repeat",
            "do",
            "function",
            "break",
            "end",
            "else",
            "elseif",
            "until",
            "then");

    private final List<LuaToken> tokens;
    private final int[] enclosing;
    private final int[] closing;
    private final BitSet inFunction = new BitSet();

    LuaSyntax(String source) {
        tokens = LuaToken.read(source);
        enclosing = new int[tokens.size()];
        closing = new int[tokens.size()];
        Arrays.fill(closing, tokens.size());
        int open = -1;
        for (int at = 0; at < tokens.size(); at++) {
            if (open >= 0 && get(at).isAny(CLOSING)) {
                closing[open] = at;
                open = enclosing[open];
            }
            enclosing[at] = open;
            inFunction.set(at, open >= 0 && (get(open).is("function") || inFunction.get(open)));
            open = get(at).isAny(OPENING) ? at : open;
        }
    }

    int size() {
        return tokens.size();
    }

    /** A semicolon stands before the first token and after the last. */
    LuaToken get(int at) {
        return at < 0 || at >= tokens.size() ? EDGE : tokens.get(at);
    }

    /** Whether this is a name that stands for a variable, and not for a field. */
    boolean isVariable(int at) {
        return get(at).kind() == LuaToken.Kind.NAME
                && !get(at - 1).is(".")
                && !get(at - 1).is(":");
    }

    boolean isInFunction(int at) {
        return inFunction.get(at);
    }

    int closing(int opening) {
        return closing[opening];
    }

    boolean startsStatement(int at) {
        return get(at - 1).kind() != LuaToken.Kind.SYMBOL || get(at - 1).isAny(BEFORE_STATEMENT);
    }

    /** Whether an expression that has reached this token goes no further. */
    boolean endsExpression(int last) {
        return get(last + 1).kind() == LuaToken.Kind.NAME || get(last + 1).isAny(AFTER_EXPRESSION);
    }

    /** Whether these tokens are all of the script's reply, or one whole item of a table that is. */
    boolean isReturned(int first, int last) {
        if (inFunction.get(first) || !endsExpression(last)) {
            return false;
        }
        int table = enclosing[first];
        boolean item =
                get(table).is("{") && (first - 1 == table || get(first - 1).is(","));
        return item
                ? get(table - 1).is("return") && endsExpression(closing[table])
                : get(first - 1).is("return") && !get(last + 1).is(",");
    }

    /** The first token of each argument of the call whose parenthesis opens here, and one past the closing one. */
    List<Integer> argumentBounds(int opening) {
        List<Integer> bounds = new ArrayList<>();
        if (closing[opening] > opening + 1) {
            bounds.add(opening + 1);
        }
        for (int at = opening + 1; at < closing[opening]; at = get(at).isAny(OPENING) ? closing[at] + 1 : at + 1) {
            if (get(at).is(",")) {
                bounds.add(at + 1);
            }
        }
        bounds.add(closing[opening] + 1);
        return bounds;
    }
}
