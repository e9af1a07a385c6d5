package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.ValueType;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands of one type, and a cursor over one key of that type. The search for stored names, the copy in chunks and
 * the shadows all page through a value with it.
 *
 * <p>The cursor goes on while the key changes: an element that is there throughout is seen at least once, except in a
 * list that shifts under it.
 */
public abstract class ValueAdapter {
    /** A value that cannot be read in pages is dumped whole up to this size, and refused above it. */
    public static final long LARGEST_OPAQUE = 16 << 20;

    final Key key;
    final ValueType type;
    final PageSize size;

    /** How many elements the latest page was asked for. */
    int asked;

    boolean done;

    ValueAdapter(Key key, ValueType type, PageSize size) {
        this.key = key;
        this.type = type;
        this.size = size;
    }

    public static ValueAdapter of(Key key, ValueType type) {
        return switch (type) {
            case STRING -> new StringAdapter(key);
            case LIST -> new ListAdapter(key);
            case SET -> new SetAdapter(key);
            case ZSET -> new SortedSetAdapter(key);
            case HASH -> new HashAdapter(key);
            case STREAM -> new StreamAdapter(key);
            case OPAQUE -> new OpaqueAdapter(key);
        };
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
        for (ValueAdapter pages = of(key, type); !pages.done; ) {
            for (Element element : pages.take(db.callAll(List.of(pages.next())).get(0))) {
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

    /** Says that the whole value fits a page's bytes, so that the first page need not be a small one. */
    public ValueAdapter knownSmall() {
        size.startFull();
        return this;
    }

    /** Says that nothing changes the key meanwhile, but for renaming elements that have been given out. */
    public ValueAdapter whileStill() {
        return this;
    }

    public String lengthCommand() {
        return Objects.requireNonNull(KeyStats.LENGTH_COMMANDS.get(type.word()));
    }

    public final boolean isDone() {
        return done;
    }

    /** The command that reads the next page. */
    public final Command next() {
        asked = size.count();
        return pageCommand();
    }

    /** The elements in the reply to {@link #next}. A key that has gone or changed its type has no more. */
    public final List<Element> take(ServerReply reply) {
        if (reply.isError("TOOLONG")) {
            throw RetagException.refused(key + " has an element of over 64 MB, which cannot be searched for key names."
                    + " Shrink or delete it, and run again.");
        }
        if (reply.isNil() || Source.showsChange(reply)) {
            done = true;
            return List.of();
        }
        return mustAskAgain(reply) ? List.of() : elements(reply);
    }

    /** The reply for the next page. Throws {@link Chunks.Changed} if the key has changed its type. */
    final ServerReply page(Source source) {
        ServerReply reply = source.attempt(next());
        return mustAskAgain(reply) ? page(source) : Source.checked(reply);
    }

    final long length(Source source) {
        return source.ask(lengthCommand()).number();
    }

    abstract Command pageCommand();

    /** Whether this reply refuses the page's command, and the next call of {@link #next} gives another. */
    boolean mustAskAgain(ServerReply reply) {
        return false;
    }

    /** Decodes a page, and moves the cursor past it. */
    abstract List<Element> elements(ServerReply page);

    /** Reads a whole value that stands still into the digest, and rebuilds it at the destination if there is one. */
    abstract void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs);
}
