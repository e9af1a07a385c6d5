package dev.retag.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.redis.CommandWords;
import java.util.List;
import java.util.Locale;

/**
 * One {@code redis.call} or {@code redis.pcall} in a script's text. As words, an argument that is not a literal is empty.
 *
 * @param start where the name of the function begins in the text
 * @param end where it ends
 * @param openEnded whether the last argument may stand for any number of values
 */
public record LuaCall(
        int start, int end, boolean catchesErrors, List<Argument> arguments, boolean openEnded, ReplyUse reply)
        implements CommandWords {
    public enum ReplyUse {
        DROPPED,
        RETURNED,
        USED
    }

    /** What an argument is known to be. */
    public sealed interface Argument {}

    public record Literal(String text) implements Argument {}

    /** @param index from 0; {@link #ANY} if it is worked out as the script runs */
    public record DeclaredKey(int index) implements Argument {
        public static final int ANY = -1;
    }

    /** {@code unpack(KEYS)}. */
    public record AllKeys() implements Argument {}

    public record Computed() implements Argument {}

    @Override
    public int size() {
        return arguments.size();
    }

    private String text(int index) {
        return index < size() && arguments.get(index) instanceof Literal literal ? literal.text() : "";
    }

    @Override
    public Key argument(int index) {
        return Key.of(text(index).getBytes(ISO_8859_1));
    }

    @Override
    public boolean is(int index, String word) {
        return text(index).equalsIgnoreCase(word);
    }

    @Override
    public int nameHash() {
        return text(0).toLowerCase(Locale.ROOT).hashCode();
    }
}
