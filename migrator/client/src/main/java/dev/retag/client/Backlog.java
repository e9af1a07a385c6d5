package dev.retag.client;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous calls that wait for the gate. A thread of their own retries them in order, and lives only while there
 * are any. It is not the check-in thread, because it runs the application's code.
 */
final class Backlog {
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Something that waits. */
    interface Waiter {
        /** Tries again, and says whether the wait is over. {@code mayStart} is false while an earlier call waits. */
        boolean retry(boolean mayStart);
    }

    private record Entry(List<Key> keys, Waiter waiter) {}

    private final String job;
    private final Signal signal;
    private final Map<Key, Integer> waitingByKey = new ConcurrentHashMap<>();
    private final List<Entry> arrivals = new ArrayList<>();
    private volatile @Nullable Thread worker;

    Backlog(String job, Signal signal) {
        this.job = job;
        this.signal = signal;
    }

    /** Whether a new call on these keys would overtake an earlier one. The worker's own calls are part of that one. */
    boolean wouldOvertake(Key[] keys) {
        Thread running = worker;
        return running != null
                && !running.equals(Thread.currentThread())
                && Arrays.stream(keys).anyMatch(waitingByKey::containsKey);
    }

    synchronized void add(Key[] keys, Waiter waiter) {
        for (Key key : keys) {
            waitingByKey.merge(key, 1, Integer::sum);
        }
        arrivals.add(new Entry(List.of(keys), waiter));
        Thread running = worker;
        if (running == null) {
            running = new Thread(this::work, "retag-resume-" + job);
            running.setDaemon(true);
            worker = running;
            running.start();
        }
        LockSupport.unpark(running);
    }

    /** Null, and the worker's end, when nothing is left. */
    private synchronized @Nullable List<Entry> takeArrivals(boolean othersWait) {
        if (arrivals.isEmpty() && !othersWait) {
            worker = null;
            return null;
        }
        List<Entry> taken = List.copyOf(arrivals);
        arrivals.clear();
        return taken;
    }

    /** Each arrival is tried once at once; all that still wait are tried again only after a signal, or to time out. */
    private void work() {
        List<Entry> waiting = new ArrayList<>();
        Set<Key> blocked = new HashSet<>();
        long seen = signal.count();
        long recheckAt = System.nanoTime() + RECHECK_NANOS;
        for (List<Entry> fresh = takeArrivals(false); fresh != null; fresh = takeArrivals(!waiting.isEmpty())) {
            if (fresh.isEmpty()) {
                // The application's code may have left the flag set, and parking would then return at once for ever.
                Thread.interrupted();
                signal.parkAfter(seen, recheckAt);
            }
            List<Entry> round = fresh;
            if (signal.count() != seen || System.nanoTime() - recheckAt >= 0) {
                seen = signal.count();
                recheckAt = System.nanoTime() + RECHECK_NANOS;
                waiting.addAll(fresh);
                round = waiting;
                waiting = new ArrayList<>();
                blocked.clear();
            }
            for (Entry entry : round) {
                if (!retry(entry, blocked)) {
                    waiting.add(entry);
                }
            }
        }
    }

    private boolean retry(Entry entry, Set<Key> blocked) {
        if (!entry.waiter().retry(entry.keys().stream().noneMatch(blocked::contains))) {
            blocked.addAll(entry.keys());
            return false;
        }
        for (Key key : entry.keys()) {
            waitingByKey.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
        }
        return true;
    }
}
