package dev.retag.engine.sync;

import dev.retag.client.names.Key;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps the invalidations of retag's own writes out of the backlog. An invalidation does not say who wrote, so this is
 * safe only for names that are read afterwards: the read sees any write whose invalidation was dropped, and a later
 * write is reported.
 */
final class OwnWriteFilter {
    /**
     * A server sends a write's invalidations with its reply, so this short wait mostly saves the two PINGs of a
     * barrier.
     */
    private static final long GRACE_MICROS = 1_000;

    /** Each name, with the number of reports that its write still waits for. */
    private final Map<Key, CountDownLatch> awaited = new ConcurrentHashMap<>();

    /** Drops at most one report for each name, and none after this has returned. */
    <T> T dropDuring(List<Key> names, Supplier<T> write, Runnable barrier) {
        CountDownLatch left = new CountDownLatch(names.size());
        for (Key name : names) {
            awaited.put(name, left);
        }
        try {
            T result = write.get();
            if (!arrive(left)) {
                barrier.run();
            }
            return result;
        } finally {
            if (left.getCount() > 0) {
                names.forEach(awaited::remove);
            }
        }
    }

    private static boolean arrive(CountDownLatch reports) {
        try {
            return reports.await(GRACE_MICROS, TimeUnit.MICROSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Whether this report is to be dropped. */
    boolean drops(Key name) {
        CountDownLatch left = awaited.remove(name);
        if (left != null) {
            left.countDown();
        }
        return left != null;
    }
}
