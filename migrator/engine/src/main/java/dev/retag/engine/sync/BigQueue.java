package dev.retag.engine.sync;

import dev.retag.engine.copy.Pair;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Big keys that wait to be settled. One that keeps changing is tried less and less often, and then inside the hold. */
final class BigQueue {
    private static final long QUIET = TimeUnit.SECONDS.toNanos(2);
    private static final int TRIES_BEFORE_THE_HOLD = 2;

    /** A cautious guess, for a key whose copy has not been timed. */
    private static final long BYTES_A_MILLISECOND = 20_000;

    private static final class Entry {
        long bytes;
        long changedAt;
        int failures;
    }

    private final Map<Pair, Entry> waiting = new LinkedHashMap<>();

    synchronized void add(Pair pair, long bytes) {
        Entry entry = waiting.computeIfAbsent(pair, unused -> new Entry());
        entry.bytes = bytes;
        entry.changedAt = System.nanoTime();
    }

    synchronized void failed(Pair pair) {
        Entry entry = waiting.computeIfAbsent(pair, unused -> new Entry());
        entry.failures++;
        entry.changedAt = System.nanoTime();
    }

    synchronized void remove(Pair pair) {
        if (!waiting.isEmpty()) {
            waiting.remove(pair);
        }
    }

    /** Those that have been still for a while: twice as long after each failure. */
    synchronized List<Pair> quiet() {
        long now = System.nanoTime();
        return where(entry -> now - entry.changedAt > QUIET << Math.min(entry.failures, 7));
    }

    /** Those that are worth a try now, because a hold would be the longer for them. */
    synchronized List<Pair> promising() {
        long now = System.nanoTime();
        return where(entry -> entry.failures < TRIES_BEFORE_THE_HOLD || now - entry.changedAt > QUIET);
    }

    synchronized List<Pair> all() {
        return List.copyOf(waiting.keySet());
    }

    /** How long copying each would take. */
    synchronized Map<Pair, Long> costsMs() {
        Map<Pair, Long> costs = new LinkedHashMap<>();
        waiting.forEach((pair, entry) -> costs.put(pair, entry.bytes / BYTES_A_MILLISECOND));
        return costs;
    }

    private List<Pair> where(Predicate<Entry> test) {
        return waiting.entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
