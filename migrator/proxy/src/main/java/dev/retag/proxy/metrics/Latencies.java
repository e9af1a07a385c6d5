package dev.retag.proxy.metrics;

import java.util.Arrays;

/** A histogram that one thread fills. */
public final class Latencies {
    private static final long[] BOUNDS = Arrays.stream(new long[] {
                100,
                250,
                500,
                1_000,
                2_500,
                5_000,
                10_000,
                25_000,
                50_000,
                100_000,
                250_000,
                500_000,
                1_000_000,
                2_500_000,
                10_000_000
            })
            .map(microseconds -> microseconds * 1000)
            .toArray();

    private final long[] counts = new long[BOUNDS.length + 1];
    private double nanos;

    void record(long took) {
        int bucket = 0;
        while (bucket < BOUNDS.length && took > BOUNDS[bucket]) {
            bucket++;
        }
        counts[bucket]++;
        nanos += (double) took;
    }

    void add(Latencies other) {
        Arrays.setAll(counts, bucket -> counts[bucket] + other.counts[bucket]);
        nanos += other.nanos;
    }

    /** In seconds. The last is infinite. */
    public static double[] upperBounds() {
        double[] seconds = new double[BOUNDS.length + 1];
        Arrays.setAll(seconds, bucket -> bucket < BOUNDS.length ? BOUNDS[bucket] / 1e9 : Double.POSITIVE_INFINITY);
        return seconds;
    }

    /** For each bucket alone. */
    public long[] counts() {
        return counts.clone();
    }

    public double seconds() {
        return nanos / 1e9;
    }
}
