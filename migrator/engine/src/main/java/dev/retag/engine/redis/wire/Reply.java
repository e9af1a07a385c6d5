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
public final class Reply implements ReplyTree {
    static final Reply NIL = new Reply(Kind.NIL, null, 0);

    /** Stands for a string too long to hold in memory, whose bytes were thrown away as they arrived. */
    static final Reply TOO_LONG = new Reply(Kind.ERROR, "TOOLONG the reply holds a string of over 64 MB", 0);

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

    private Reply(Kind kind, @Nullable Object value, long number) {
        this.kind = kind;
        this.value = value;
        this.number = number;
    }

    static Reply ofBytes(byte[] bytes) {
        return new Reply(Kind.BYTES, bytes, 0);
    }

    static Reply ofNumber(long number) {
        return new Reply(Kind.NUMBER, null, number);
    }

    public static Reply ofItems(Reply[] items) {
        return new Reply(Kind.ITEMS, items, 0);
    }

    static Reply ofError(String text) {
        // The server quotes the arguments of a command it does not know, and those may be values or a password.
        int quoted = text.indexOf(", with args");
        return new Reply(Kind.ERROR, quoted < 0 ? text : text.substring(0, quoted), 0);
    }

    /** Notes where this reply came from, for the message if it is not what was expected. */
    Reply from(@Nullable Origin source) {
        Reply own = this == NIL || this == TOO_LONG ? new Reply(kind, value, number) : this;
        own.origin = source;
        return own;
    }

    /** Notes which of the command's keys this error is about. */
    public Reply about(Key key) {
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
    public Reply orThrow() {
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
    public List<Reply> items() {
        if (value instanceof Reply[] items) {
            return new Items(items);
        }
        throw unexpected("a list");
    }

    /** The bytes of all its strings. */
    public long size() {
        if (value instanceof Reply[] items) {
            return Arrays.stream(items).mapToLong(Reply::size).sum();
        }
        return value instanceof byte[] bytes ? bytes.length : 0;
    }

    /** A flat list of names and values. */
    public Map<String, Reply> fields() {
        List<Reply> items = items();
        Map<String, Reply> fields = new LinkedHashMap<>();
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
        String got = value instanceof Reply[] items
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
    private final class Items extends AbstractList<Reply> implements RandomAccess {
        private final Reply[] items;

        Items(Reply[] items) {
            this.items = items;
        }

        @Override
        public Reply get(int index) {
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
