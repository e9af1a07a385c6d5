package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A paced scan that lists every name, and measures the keys that its visitor picks: all of them, or a sample.
 *
 * @param exact whether a name that SCAN repeats is left out. Counts that only size waves can do without that work
 */
public record KeySurvey(Cluster cluster, boolean exact, Pacer pacer, Progress progress) {
    private static final int REMEMBERED = 10_000;
    private static final long REMEMBERED_BYTES = 8 << 20;

    /** It is called by one thread at a time. */
    public interface Visitor {
        /** Returns whether the key is to be measured. */
        boolean listed(Key key);

        /** The names of one page have been listed, and the scan could go on from this position. */
        default void pageEnded(String position) {}

        /** Not called for a key that has gone since it was listed. */
        void measured(Key key, KeyStats stats);
    }

    /** Measures keys without reading their values. */
    public List<KeyStats> sizes(List<Key> keys) {
        pacer.admit(0);
        progress.advance(keys.size());
        return KeyStats.read(cluster, keys);
    }

    /** @param measure runs on as many batches at once as the pace allows, and reports its own progress */
    public void each(KeyScan.Scope scope, Function<List<Key>, List<KeyStats>> measure, Visitor visitor) {
        Object visiting = new Object();
        pacer.<List<Key>>overlap(
                batches -> pages(cluster, scope, exact, pacer, (page, position) -> {
                    int listed = page.size();
                    synchronized (visiting) {
                        page.removeIf(key -> !visitor.listed(key));
                        visitor.pageEnded(position);
                    }
                    progress.advance(listed - page.size());
                    pacer.inBatches(page, batches);
                }),
                batch -> {
                    List<KeyStats> stats = measure.apply(batch);
                    synchronized (visiting) {
                        for (int i = 0; i < batch.size(); i++) {
                            if (stats.get(i).bytes() > 0) {
                                visitor.measured(batch.get(i), stats.get(i));
                            }
                        }
                    }
                });
    }

    /**
     * Lists each key once. SCAN repeats keys only when a table shrinks under it, and then those of the buckets it has
     * just left, so remembering the latest names is enough. It waits out a pause, and takes nothing from the key rate.
     */
    public static void pages(Cluster cluster, KeyScan.Scope scope, Pacer pacer, Consumer<List<Key>> page) {
        pages(cluster, scope, true, pacer, (names, position) -> page.accept(names));
    }

    private static void pages(
            Cluster cluster, KeyScan.Scope scope, boolean exact, Pacer pacer, BiConsumer<List<Key>, String> page) {
        Latest latest = new Latest();
        try (KeyScan scan = new KeyScan(cluster, scope, "", pacer::keysAtOnce)) {
            for (List<Key> keys = scan.next(); keys != null; keys = scan.next()) {
                pacer.admit(0);
                if (exact) {
                    keys.removeIf(key -> !latest.add(key));
                }
                page.accept(keys, scan.unconfirmedPosition());
            }
        }
    }

    private static final class Latest {
        private Set<Key> newer = new HashSet<>();
        private Set<Key> older = Set.of();
        private long bytes;

        boolean add(Key key) {
            bytes += key.length();
            if (newer.size() == REMEMBERED || bytes > REMEMBERED_BYTES) {
                bytes = 0;
                older = newer;
                newer = new HashSet<>(2 * REMEMBERED);
            }
            return !older.contains(key) && newer.add(key);
        }
    }
}
