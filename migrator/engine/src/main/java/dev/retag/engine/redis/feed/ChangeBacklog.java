package dev.retag.engine.redis.feed;

import dev.retag.engine.redis.wire.TransientFault;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;

/**
 * The keys that a feed has reported and nobody has taken yet, in bounded memory. Once it overflows, {@link #take} throws
 * rather than return a part. Thread-safe.
 *
 * @param <T> what stands for one key
 */
public final class ChangeBacklog<T> {
    /** Names that are longer than this on average fill it with fewer keys. */
    private static final long NAME_BYTES_A_KEY = 168;

    private final int maxKeys;
    private final ToIntFunction<T> nameBytes;
    private Set<T> changed = new HashSet<>();
    private long bytes;
    private long since;
    private boolean overflowed;

    public ChangeBacklog(int maxKeys, ToIntFunction<T> nameBytes) {
        this.maxKeys = maxKeys;
        this.nameBytes = nameBytes;
    }

    public synchronized void add(T key) {
        if (overflowed || !changed.add(key)) {
            return;
        }
        if (changed.size() == 1) {
            since = System.nanoTime();
        }
        bytes += nameBytes.applyAsInt(key);
        if (holdsMoreThan(maxKeys)) {
            overflowed = true;
            changed = new HashSet<>();
        }
    }

    public synchronized Set<T> take() {
        if (overflowed) {
            throw TransientFault.change("more keys changed at once than the backlog holds");
        }
        Set<T> taken = changed;
        changed = new HashSet<>();
        bytes = 0;
        return taken;
    }

    /** Whether it has used a twentieth of its room. */
    public synchronized boolean isFilling() {
        return overflowed || holdsMoreThan(maxKeys / 20);
    }

    private boolean holdsMoreThan(int keys) {
        return changed.size() > keys || bytes > keys * NAME_BYTES_A_KEY;
    }

    public synchronized int size() {
        return changed.size();
    }

    /** How long the oldest key has waited. */
    public synchronized long lagMs() {
        return changed.isEmpty() ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
    }
}
