package dev.retag.proxy.observe;

import dev.retag.proxy.metrics.LoopMetrics;

/** One loop's counts. They may lag a little when read from another thread. */
@SuppressWarnings("EnumOrdinal") // The counts never leave the process.
public final class Counters {
    private final long[] counts = new long[Counter.values().length];
    private final LoopMetrics metrics = new LoopMetrics();

    public LoopMetrics metrics() {
        return metrics;
    }

    public void add(Counter counter, long amount) {
        counts[counter.ordinal()] += amount;
    }

    public long get(Counter counter) {
        return counts[counter.ordinal()];
    }
}
