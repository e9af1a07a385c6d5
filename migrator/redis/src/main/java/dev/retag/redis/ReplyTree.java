package dev.retag.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A RESP2 reply, whichever codec has read it. */
public interface ReplyTree {
    boolean isNil();

    String text();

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
