package dev.retag.engine.analyze.draft.family;

import dev.retag.engine.redis.cluster.KeyStats;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Totals over a set of keys. Every key is counted; the rest is scaled up from the keys that were measured. */
public final class KeyTally {
    private final Map<String, Long> types = new TreeMap<>();
    private long keys;
    private long measured;
    private long measuredBytes;
    private long expiring;

    /** Counts one key, whose {@code stats} are null if it is not in the sample. */
    public void add(@Nullable KeyStats stats) {
        keys++;
        if (stats != null) {
            measured++;
            measuredBytes += stats.bytes();
            expiring += stats.expires() ? 1 : 0;
            types.merge(stats.type(), 1L, Long::sum);
        }
    }

    public void absorb(KeyTally other) {
        keys += other.keys;
        measured += other.measured;
        measuredBytes += other.measuredBytes;
        expiring += other.expiring;
        other.types.forEach((type, count) -> types.merge(type, count, Long::sum));
    }

    public long keys() {
        return keys;
    }

    long measured() {
        return measured;
    }

    public long bytes() {
        return measured == 0 ? 0 : Math.round(measuredBytes * ((double) keys / measured));
    }

    public double neverExpires() {
        return measured == 0 ? 0 : (double) (measured - expiring) / measured;
    }

    /** The most common first. */
    public List<String> types() {
        return types.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }
}
