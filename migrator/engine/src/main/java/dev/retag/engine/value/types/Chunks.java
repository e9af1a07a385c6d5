package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.ValueType;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and rebuilds a key that is too big to DUMP, holding one chunk at a time.
 *
 * <p>Chunks are not a snapshot. A change of type or length is noticed here, but only the caller's WATCH can tell that
 * the key stood still. The caller also paces the work, through what it passes in, and sets the key's deadline.
 */
public final class Chunks {

    /** The key changed while it was being read. Reading it again may succeed. */
    public static final class Changed extends RuntimeException {
        public Changed() {
            super("the key changed while it was being read");
        }
    }

    /** Commands cannot read or rebuild this value exactly, so only a DUMP will do. The message says why. */
    public static final class Inexact extends RuntimeException {
        Inexact(String reason) {
            super(reason);
        }
    }

    private Chunks() {}

    /** The fingerprint that a DUMP of the key would have, or null if it is absent. */
    public static @Nullable Fingerprint read(Commands db, Key key, long nowMs, Consumer<byte[]> elements) {
        return walk(new Source(db, key), null, nowMs, elements);
    }

    /** The same read, also giving out the commands that rebuild the value. After a throw the copy is partial. */
    public static @Nullable Fingerprint copy(
            Commands db, Key key, Destination destination, long nowMs, Consumer<byte[]> elements) {
        return walk(new Source(db, key), destination, nowMs, elements);
    }

    private static @Nullable Fingerprint walk(
            Source source, @Nullable Destination destination, long nowMs, Consumer<byte[]> elements) {
        ValueType type = ValueType.parse(source.ask("TYPE").text());
        if (type == null) {
            return null;
        }
        Digest digest = new Digest(nowMs, elements);
        ValueAdapter.of(source.key(), type).copy(source, digest, destination, nowMs);
        Fingerprint fingerprint = digest.finish(type);
        return fingerprint.emptyBy(nowMs) ? null : fingerprint;
    }
}
