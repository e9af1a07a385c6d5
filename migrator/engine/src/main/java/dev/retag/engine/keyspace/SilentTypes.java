package dev.retag.engine.keyspace;

import dev.retag.engine.value.format.Fingerprint;
import java.nio.ByteBuffer;
import java.util.Objects;

/** The types whose keys can change without an invalidation, and so are read again whenever it matters. */
public final class SilentTypes {
    private static final String NAME_ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int VERSION_BITS = 10;

    /** Older releases of RedisBloom do not signal CMS.INCRBY. */
    private static final String COUNT_MIN_SKETCH = "CMSk-TYPE";

    /** A module type's id spells its name, six bits a letter. */
    private static final long SKETCH_ID =
            COUNT_MIN_SKETCH.chars().mapToLong(NAME_ALPHABET::indexOf).reduce(0, (id, letter) -> id << 6 | letter);

    private SilentTypes() {}

    /** No feed reports a change to a stream's consumer groups. */
    static boolean include(NameReading whole) {
        Fingerprint value = whole.contents().value();
        return value != null
                && (value.isStream()
                        || (value.isOpaque()
                                && isCountMinSketch(
                                        Objects.requireNonNull(whole.dump().payload()))));
    }

    /** Whether a big key is of such a type, going by TYPE. */
    public static boolean include(String type) {
        return type.equals("stream") || type.equals(COUNT_MIN_SKETCH);
    }

    /** A module's payload begins with its type byte, the mark of a 64-bit number, and the id. */
    static boolean isCountMinSketch(byte[] payload) {
        return payload.length >= 2 + Long.BYTES && ByteBuffer.wrap(payload).getLong(2) >>> VERSION_BITS == SKETCH_ID;
    }
}
