package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Slots;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** An even sample of each rule's keys, from which the bytes that leave and reach each slot are estimated. */
final class SizeSample {
    private static final int KEYS = 20_000;
    private static final long NAME_BYTES = 8 << 20;
    private static final int FEWEST_FOR_A_RULE = 50;

    private final Mapping mapping;
    private final int quota;
    private final List<List<Key>> reservoirs = new ArrayList<>();
    private final long[] seen;
    private final SplittableRandom random = new SplittableRandom(1);
    private long nameBytes;

    SizeSample(Mapping mapping) {
        this.mapping = mapping;
        this.seen = new long[mapping.rules().size()];
        this.quota = Math.max(FEWEST_FOR_A_RULE, KEYS / seen.length);
        mapping.rules().forEach(rule -> reservoirs.add(new ArrayList<>()));
    }

    void offer(int rule, Key old) {
        List<Key> reservoir = reservoirs.get(rule);
        seen[rule]++;
        if (reservoir.isEmpty() || (reservoir.size() < quota && nameBytes < NAME_BYTES)) {
            reservoir.add(old);
            nameBytes += old.length();
            return;
        }
        long place = random.nextLong(seen[rule]);
        if (place < reservoir.size()) {
            reservoir.set((int) place, old);
        }
    }

    /**
     * Fills in the bytes of moves whose keys are counted. A sampled key counts with its own size, so a small job is
     * exact; each of the others counts as a mean, in which each rule weighs by its unsampled keys.
     */
    void weigh(Cluster source, Pacer pacer, Moves moves) {
        Moves measured = new Moves();
        double restFreed = 0;
        double restAdded = 0;
        for (int rule = 0; rule < seen.length; rule++) {
            List<Key> sample = reservoirs.get(rule);
            double standsFor = sample.isEmpty() ? 0 : (double) (seen[rule] - sample.size()) / sample.size();
            Map<Key, KeyStats> stats = read(source, sample, pacer);
            for (Key old : sample) {
                Key renamed = Objects.requireNonNull(mapping.forward(old));
                long freed = Footprint.freed(Objects.requireNonNull(stats.get(old)));
                long added = Math.max(1, Footprint.added(Objects.requireNonNull(stats.get(old)), old, renamed));
                measured.leave(old.slot(), 1, freed);
                measured.arrive(renamed.slot(), 1, added);
                restFreed += standsFor * freed;
                restAdded += standsFor * added;
            }
        }
        double rest = Math.max(1, moves.keys() - measured.keys());
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            moves.bytesFrom[slot] = measured.bytesFrom[slot]
                    + Math.round((moves.keysFrom[slot] - measured.keysFrom[slot]) * restFreed / rest);
            moves.bytesTo[slot] = measured.bytesTo[slot]
                    + Math.round((moves.keysTo[slot] - measured.keysTo[slot]) * restAdded / rest);
        }
    }

    private static Map<Key, KeyStats> read(Cluster source, List<Key> keys, Pacer pacer) {
        Map<Key, KeyStats> stats = new ConcurrentHashMap<>();
        pacer.<List<Key>>overlap(batches -> NameScans.inBatches(keys, pacer, batches), batch -> {
            Iterator<KeyStats> read = KeyStats.read(source, batch).iterator();
            batch.forEach(key -> stats.put(key, read.next()));
        });
        return stats;
    }
}
