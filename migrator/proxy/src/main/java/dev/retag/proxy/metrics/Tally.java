package dev.retag.proxy.metrics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts by a label. One thread counts, and any may read. Past a limit, new labels share one count. */
final class Tally<T> {
    static final String OTHER = "other";
    static final int MAX_LABELS = 1000;

    private final Map<T, long[]> counts = new ConcurrentHashMap<>();
    private long others;

    void add(T label, long amount) {
        long[] count = counts.get(label);
        if (count != null) {
            count[0] += amount;
        } else if (counts.size() < MAX_LABELS) {
            counts.put(label, new long[] {amount});
        } else {
            others += amount;
        }
    }

    void addTo(Map<String, Long> totals) {
        counts.forEach((label, count) -> totals.merge(label.toString(), count[0], Long::sum));
        if (others > 0) {
            totals.merge(OTHER, others, Long::sum);
        }
    }
}
