package dev.retag.client;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Counts the events after which a waiting operation should try again. Read the count, try, then wait for a higher
 * one. The announcer wakes every waiter itself: with a lock they would wake one another in turn, which takes long on a
 * busy machine.
 */
final class Signal {
    private final AtomicLong count = new AtomicLong();
    private final Set<Thread> waiters = ConcurrentHashMap.newKeySet();

    long count() {
        return count.get();
    }

    void announce() {
        count.incrementAndGet();
        for (Thread waiter : waiters) {
            LockSupport.unpark(waiter);
        }
    }

    /** Returns when there is news, at the deadline, when unparked, or for no reason: callers check again. */
    void parkAfter(long seen, long deadline) {
        Thread self = Thread.currentThread();
        waiters.add(self);
        if (count.get() == seen) {
            LockSupport.parkNanos(this, deadline - System.nanoTime());
        }
        waiters.remove(self);
    }

    /** As {@link #parkAfter}; false if the thread is interrupted, which it stays. */
    boolean awaitAfter(long seen, long deadline) {
        parkAfter(seen, deadline);
        return !Thread.currentThread().isInterrupted();
    }
}
