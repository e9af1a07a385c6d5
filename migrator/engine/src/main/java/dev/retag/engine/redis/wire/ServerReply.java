package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.redis.ReplyTree;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** One reply. Asking an error reply for its value throws {@link ServerError}. */
public final class ServerReply implements ReplyTree {
    static final ServerReply NIL = new ServerReply(Kind.NIL, null, 0);

    /** Stands for a string too long to hold in memory, whose bytes were thrown away as they arrived. */
    static final ServerReply TOO_LONG =
            new ServerReply(Kind.ERROR, "TOOLONG the reply holds a string of over 64 MB", 0);

    private enum Kind {
        NIL,
        ERROR,
        BYTES,
        NUMBER,
        ITEMS
    }

    private final Kind kind;
    private final @Nullable Object value;
    private final long number;
    private @Nullable Origin origin;

    private ServerReply(Kind kind, @Nullable Object value, long number) {
        this.kind = kind;
        this.value = value;
        this.number = number;
    }

    static ServerReply ofBytes(byte[] bytes) {
        return new ServerReply(Kind.BYTES, bytes, 0);
    }

    static ServerReply ofNumber(long number) {
        return new ServerReply(Kind.NUMBER, null, number);
    }

    public static ServerReply ofItems(ServerReply[] items) {
        return new ServerReply(Kind.ITEMS, items, 0);
    }

    static ServerReply ofError(String text) {
        // The server quotes the arguments of a command it does not know, and those may be values or a password.
        int quoted = text.indexOf(", with args");
        return new ServerReply(Kind.ERROR, quoted < 0 ? text : text.substring(0, quoted), 0);
    }

    /** Notes where this reply came from, for the message if it is not what was expected. */
    ServerReply from(@Nullable Origin source) {
        ServerReply own = this == NIL || this == TOO_LONG ? new ServerReply(kind, value, number) : this;
        own.origin = source;
        return own;
    }

    /** Notes which of the command's keys this error is about. */
    public ServerReply about(Key key) {
        return origin == null ? this : from(new Origin(origin.node(), origin.command(), key));
    }

    @Override
    public boolean isNil() {
        return kind == Kind.NIL;
    }

    @Override
    public boolean isError() {
        return kind == Kind.ERROR;
    }

    public boolean isList() {
        return kind == Kind.ITEMS;
    }

    /** Whether this is an error whose first word is {@code code}. */
    public boolean isError(String code) {
        return isError() && (error().startsWith(code + " ") || error().equals(code));
    }

    /** The error's text, or empty. */
    @Override
    public String error() {
        return value instanceof String text ? text : "";
    }

    /** This reply, unless it is an error. */
    public ServerReply orThrow() {
        if (isError()) {
            throw new ServerError(answered(), error());
        }
        return this;
    }

    @Override
    public byte[] bytes() {
        if (value instanceof byte[] bytes) {
            return bytes;
        }
        if (kind == Kind.NUMBER) {
            return Long.toString(number).getBytes(US_ASCII);
        }
        throw unexpected("a string");
    }

    @Override
    public String text() {
        return new String(bytes(), UTF_8);
    }

    @Override
    public long number() {
        if (kind == Kind.NUMBER) {
            return number;
        }
        if (kind != Kind.BYTES) {
            throw unexpected("a number");
        }
        try {
            return Long.parseLong(text());
        } catch (NumberFormatException e) {
            throw unexpected("a number");
        }
    }

    @Override
    public List<ServerReply> items() {
        if (value instanceof ServerReply[] items) {
            return new Items(items);
        }
        throw unexpected("a list");
    }

    /** The bytes of all its strings. */
    public long size() {
        if (value instanceof ServerReply[] items) {
            return Arrays.stream(items).mapToLong(ServerReply::size).sum();
        }
        return value instanceof byte[] bytes ? bytes.length : 0;
    }

    /** A flat list of names and values. */
    public Map<String, ServerReply> fields() {
        List<ServerReply> items = items();
        Map<String, ServerReply> fields = new LinkedHashMap<>();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(items.get(i).text(), items.get(i + 1));
        }
        return fields;
    }

    /** A flat list of names and values that are all text. */
    public Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        fields().forEach((name, field) -> texts.put(name, field.text()));
        return texts;
    }

    private RuntimeException unexpected(String wanted) {
        if (isError()) {
            return new ServerError(answered(), error());
        }
        String got = value instanceof ServerReply[] items
                ? "a list of " + items.length
                : kind == Kind.NIL ? "nil" : kind == Kind.NUMBER ? "a number" : "a string";
        return RetagException.failed(answered() + " with " + got + " where Redis gives " + wanted + ". Run the same"
                + " command again. If it recurs, check that nothing between retag and the node changes replies, and"
                + " report the server's name and version.");
    }

    private String answered() {
        return origin == null ? "The server answered" : origin.toString();
    }

    /** Passes the origin on to each item as it is read. */
    private final class Items extends AbstractList<ServerReply> implements RandomAccess {
        private final ServerReply[] items;

        Items(ServerReply[] items) {
            this.items = items;
        }

        @Override
        public ServerReply get(int index) {
            if (index >= items.length) {
                throw unexpected("at least " + (index + 1));
            }
            return origin == null ? items[index] : items[index].from(origin);
        }

        @Override
        public int size() {
            return items.length;
        }
    }

    @Override
    public String toString() {
        return isError() ? error() : kind.toString();
    }
}
