package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.NameSearch;
import dev.retag.engine.value.references.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A cursor over the elements of one key, of any size. It goes on while the key changes: an element that is there
 * throughout is seen at least once, except in a list that shifts under it.
 */
public final class ElementScan {
    /** The largest value of a module's type that is read. */
    private static final long LARGEST_OPAQUE = 16 << 20;

    public static final int MAX_ELEMENTS = 500;
    public static final int PAGE_BYTES = 256 << 10;

    /** Each window on a long string repeats this much of the one before, so that no name falls in between. */
    private static final int OVERLAP = 2 * NameSearch.LONGEST_NAME;

    private static final int GROWTH = 4;

    private final Key key;
    private final ValueType type;
    private String cursor;
    private long position;
    private int count;
    private boolean done;
    private boolean byRank;

    /** @param count how many elements to ask for at first */
    public ElementScan(Key key, ValueType type, int count) {
        this.key = key;
        this.type = type;
        this.count = count;
        this.cursor = type == ValueType.STREAM ? "-" : "0";
    }

    /**
     * Shows a key's strings, members, fields and values to {@code elements}.
     *
     * @param size the memory that the key takes
     * @return false if the key cannot be read: it is of a module's type, and too big for DUMP
     */
    public static boolean search(Commands db, Key key, long size, Consumer<byte[]> elements) {
        ValueType type = ValueType.parse(db.call(Command.of("TYPE", key)).text());
        if (type == null || !isReadable(type, size)) {
            return type == null;
        }
        for (ElementScan scan = new ElementScan(key, type, 1); !scan.done; ) {
            for (Element element : scan.take(db.callAll(List.of(scan.next())).get(0))) {
                elements.accept(element.bytes());
                if (element.value() != null) {
                    elements.accept(element.value());
                }
            }
        }
        return true;
    }

    public static boolean isReadable(ValueType type, long size) {
        return type != ValueType.OPAQUE || size <= LARGEST_OPAQUE;
    }

    /**
     * Reads a sorted set in order of rank, which makes rewriting it cheaper for the server than a scan's random order.
     * Nothing may change the key meanwhile, but for renaming members that have been given out.
     */
    public ElementScan whileStill() {
        byRank = true;
        return this;
    }

    public boolean isDone() {
        return done;
    }

    /** The command that reads the next page. */
    public Command next() {
        return switch (type) {
            case STRING ->
                position == 0
                        ? Command.of("GETRANGE", key, 0, NameRewriter.LONGEST_ELEMENT)
                        : Command.of("GETRANGE", key, position - OVERLAP, position + PAGE_BYTES - 1);
            case LIST -> Command.of("LRANGE", key, position, position + count - 1);
            case SET -> Command.of("SSCAN", key, cursor, "COUNT", count);
            case ZSET ->
                byRank
                        ? Command.of("ZRANGE", key, position, position + count - 1, "WITHSCORES")
                        : Command.of("ZSCAN", key, cursor, "COUNT", count);
            case HASH -> Command.of("HSCAN", key, cursor, "COUNT", count);
            case STREAM -> Command.of("XRANGE", key, cursor, "+", "COUNT", count);
            case OPAQUE -> Command.of("DUMP", key);
        };
    }

    /** The elements in the reply to {@link #next}. A key that has gone or changed its type has no more. */
    public List<Element> take(Reply reply) {
        List<Element> page = new ArrayList<>();
        done = true;
        if (reply.isNil() || reply.isError("WRONGTYPE")) {
            return page;
        }
        if (reply.isError("TOOLONG")) {
            throw RetagException.refused(key + " has an element of over 64 MB, which cannot be searched for key names."
                    + " Shrink or delete it, and run again.");
        }
        switch (type) {
            case STRING -> string(reply.bytes(), page);
            case LIST -> list(reply.items(), page);
            case SET, HASH -> scanned(reply.items(), page);
            case ZSET -> {
                if (byRank) {
                    ranked(reply, page);
                } else {
                    scanned(reply.items(), page);
                }
            }
            case STREAM -> entries(reply.items(), page);
            case OPAQUE -> {
                var unused = Fingerprint.of(
                        reply.bytes(), 0, bytes -> page.add(new Element(0, bytes, null, Obstacle.OPAQUE)));
            }
        }
        if (!done && !page.isEmpty()) {
            long fitting = (long) PAGE_BYTES * page.size() / (reply.size() + 1);
            count = (int) Math.max(1, Math.min(fitting, Math.min(MAX_ELEMENTS, count * GROWTH)));
        }
        return page;
    }

    private void string(byte[] bytes, List<Element> page) {
        boolean whole = position == 0 && bytes.length <= NameRewriter.LONGEST_ELEMENT;
        page.add(new Element(0, bytes, null, whole ? null : Obstacle.TOO_LONG));
        done = whole || (position > 0 && bytes.length < OVERLAP + PAGE_BYTES);
        position += position == 0 ? bytes.length : PAGE_BYTES;
    }

    private void list(List<Reply> elements, List<Element> page) {
        for (Reply element : elements) {
            page.add(new Element(position++, element.bytes(), null, null));
        }
        done = elements.size() < count;
    }

    /**
     * Renamed members change places with those of the same score, so a page ends where a score does. Where one score has
     * more members than a page, a scan takes over.
     */
    private void ranked(Reply reply, List<Element> page) {
        List<Reply> words = reply.items();
        int members = words.size() / 2;
        done = members < count;
        int whole = members;
        while (!done && whole > 0 && score(words, whole - 1).equals(score(words, members - 1))) {
            whole--;
        }
        for (int i = 0; i < whole; i++) {
            page.add(new Element(0, words.get(2 * i).bytes(), null, null));
        }
        position += whole;
        if (!done && whole == 0) {
            byRank = count < MAX_ELEMENTS && reply.size() < PAGE_BYTES / 2;
            count = byRank ? Math.min(MAX_ELEMENTS, 2 * count) : count;
        }
    }

    private static String score(List<Reply> words, int member) {
        String score = words.get(2 * member + 1).text();
        return score.equals("-0") ? "0" : score;
    }

    private void scanned(List<Reply> reply, List<Element> page) {
        cursor = reply.get(0).text();
        List<Reply> words = reply.get(1).items();
        for (int i = 0; i < words.size(); i += type == ValueType.SET ? 1 : 2) {
            byte[] value = type == ValueType.HASH ? words.get(i + 1).bytes() : null;
            page.add(new Element(0, words.get(i).bytes(), value, null));
        }
        done = cursor.equals("0");
    }

    private void entries(List<Reply> entries, List<Element> page) {
        for (Reply entry : entries) {
            cursor = "(" + entry.items().get(0).text();
            for (Reply word : entry.items().get(1).items()) {
                page.add(new Element(0, word.bytes(), null, Obstacle.STREAM));
            }
        }
        done = entries.size() < count;
    }
}
