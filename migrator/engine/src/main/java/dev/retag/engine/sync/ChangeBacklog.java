package dev.retag.engine.sync;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.HashSet;
import java.util.Set;

/** Keys that have changed and wait to be settled. Once it overflows, {@link #take} throws rather than return a part. */
final class ChangeBacklog {
    private static final int MAX_KEYS = 200_000;
    private static final long MAX_BYTES = 32 << 20;

    private final Clock clock;
    private Set<NamePair> changed = new HashSet<>();
    private long bytes;
    private long since;
    private boolean overflowed;

    ChangeBacklog(Clock clock) {
        this.clock = clock;
    }

    synchronized void add(NamePair pair) {
        if (overflowed || !changed.add(pair)) {
            return;
        }
        if (changed.size() == 1) {
            since = clock.millis();
        }
        bytes += pair.oldName().length() + pair.newName().length();
        if (changed.size() > MAX_KEYS || bytes > MAX_BYTES) {
            overflowed = true;
            changed = new HashSet<>();
        }
    }

    synchronized Set<NamePair> take() {
        if (overflowed) {
            throw TransientFault.change("more keys changed at once than the backlog holds");
        }
        Set<NamePair> taken = changed;
        changed = new HashSet<>();
        bytes = 0;
        return taken;
    }

    /** Whether it has used a twentieth of its room. */
    synchronized boolean isFilling() {
        return overflowed || changed.size() > MAX_KEYS / 20 || bytes > MAX_BYTES / 20;
    }

    synchronized int size() {
        return changed.size();
    }

    synchronized long lagMs() {
        return changed.isEmpty() ? 0 : clock.millis() - since;
    }
}
