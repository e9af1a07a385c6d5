package dev.retag.engine.redis.wire;

import dev.retag.client.names.Key;
import java.util.List;

/** Replies as a server would send them, for the commands of modules that no test server has. */
public final class Replies {
    private Replies() {}

    /** A list is an array, null is nil, text that starts with a dash is an error, and all else is a string. */
    public static ServerReply of(Object value) {
        if (value instanceof List<?> items) {
            return ServerReply.ofItems(items.stream().map(Replies::of).toArray(ServerReply[]::new));
        }
        if (value == null) {
            return ServerReply.NIL;
        }
        String text = value.toString();
        return text.startsWith("-")
                ? ServerReply.ofError(text.substring(1))
                : ServerReply.ofBytes(Key.of(text).bytes());
    }
}
