package dev.retag.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A RESP2 reply, whichever codec has read it. */
public interface ReplyTree {
    boolean isNil();

    boolean isError();

    /** An error's text. */
    String error();

    byte[] bytes();

    String text();

    /** The string with one character for each byte. */
    default String raw() {
        return new String(bytes(), ISO_8859_1);
    }

    long number();

    List<? extends ReplyTree> items();

    /** The value after this name in a flat list of names and values, or null. */
    default @Nullable ReplyTree field(String name) {
        List<? extends ReplyTree> items = items();
        for (int at = 0; at + 1 < items.size(); at += 2) {
            if (items.get(at).text().equals(name)) {
                return items.get(at + 1);
            }
        }
        return null;
    }
}
