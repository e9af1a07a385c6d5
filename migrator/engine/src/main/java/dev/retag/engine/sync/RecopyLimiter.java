package dev.retag.engine.sync;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.NamePair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Puts off copying a key again while it is written all the time. Each copy sends the whole value to every replica,
 * however little has changed. Used by one thread at a time.
 */
final class RecopyLimiter {
    /** The most that copying one key may cost, in the long run. */
    private static final long BYTES_A_MILLISECOND = 100;

    private static final long LONGEST_DELAY_MS = 5_000;
    private static final long SMALLEST_BYTES = 2 << 10;

    /** A key that has not been written for this long is no longer hot. */
    private static final long QUIET_MS = 200;

    private final Clock clock;
    private final Map<NamePair, Long> notBefore = new ConcurrentHashMap<>();
    private final Map<NamePair, Long> lastReported = new HashMap<>();

    RecopyLimiter(Clock clock) {
        this.clock = clock;
    }

    /** Safe to call from any thread. */
    void copied(NamePair pair, long bytes) {
        if (bytes >= SMALLEST_BYTES) {
            notBefore.put(pair, clock.millis() + Math.min(LONGEST_DELAY_MS, bytes / BYTES_A_MILLISECOND));
        }
    }

    /** Of the keys that were just reported and those that were put off, the ones to settle now. */
    Set<NamePair> due(Set<NamePair> reported) {
        long now = clock.millis();
        notBefore.values().removeIf(time -> time <= now);
        reported.forEach(pair -> lastReported.put(pair, now));
        Set<NamePair> due = new HashSet<>();
        lastReported.forEach((pair, at) -> {
            if (!notBefore.containsKey(pair) || now - at > QUIET_MS) {
                due.add(pair);
            }
        });
        lastReported.keySet().removeAll(due);
        return due;
    }

    /** Every key that was put off. */
    Set<NamePair> release() {
        Set<NamePair> all = Set.copyOf(lastReported.keySet());
        lastReported.clear();
        return all;
    }

    int waiting() {
        return lastReported.size();
    }
}
