package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** The names that a feed has reported, in bounded memory. Thread-safe. */
final class WrittenNames {
    private static final long MAX_BYTES = 12 << 20;
    private static final int BYTES_BESIDE_A_NAME = 90;

    private final Predicate<Key> needed;
    private Set<Key> names = new HashSet<>();
    private long bytes;

    WrittenNames(Predicate<Key> needed) {
        this.needed = needed;
    }

    synchronized void add(Key name) {
        if (bytes <= MAX_BYTES && needed.test(name) && names.add(name)) {
            bytes += name.length() + BYTES_BESIDE_A_NAME;
        }
    }

    /** Throws {@link TransientFault} rather than return a part. */
    synchronized Set<Key> take() {
        if (bytes > MAX_BYTES) {
            throw TransientFault.change("more keys were written than their names have room");
        }
        Set<Key> taken = names;
        names = new HashSet<>();
        return taken;
    }
}
