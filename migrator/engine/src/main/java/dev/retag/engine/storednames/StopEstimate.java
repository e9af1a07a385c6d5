package dev.retag.engine.storednames;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.value.types.PageSize;
import java.util.List;

/** Adds up how long holders take to rewrite. The costs are rough, from two shared cores; the benchmark prints the estimate beside the time. */
final class StopEstimate {
    private static final double KEY_MICROS = 8;
    private static final double ELEMENT_MICROS = 1;
    private static final double BYTE_MICROS = 0.02;
    private static final int KEYS_A_BATCH = 1_000;

    /** The change feed's barrier, the look at the nodes, and the wait for replicas. */
    private static final int FIXED_ROUND_TRIPS = 12;

    private static final int PINGS = 3;

    private long keys;
    private long names;
    private double micros;
    private double roundTrips = FIXED_ROUND_TRIPS;

    void add(Holder holder) {
        double nameMicros = switch (holder.type()) {
            case LIST -> 3 + holder.elements() / 100_000.0;
            case ZSET, HASH -> 5;
            default -> 3;
        };
        keys++;
        names += holder.names();
        micros += KEY_MICROS
                + holder.names() * nameMicros
                + holder.elements() * ELEMENT_MICROS
                + holder.bytes() * BYTE_MICROS;
        roundTrips += 2.0 / KEYS_A_BATCH + 2 * (holder.elements() / PageSize.MAX_ELEMENTS);
    }

    long keys() {
        return keys;
    }

    long names() {
        return names;
    }

    long millis(ClusterPair clusters) {
        long roundTripNanos = clusters.retrying(() -> clusters.all().stream()
                .mapToLong(StopEstimate::roundTripNanos)
                .max()
                .orElseThrow());
        return (long) Math.ceil(micros / 1e3 + roundTrips * roundTripNanos / 1e6);
    }

    /** To all primaries at once, at its best. */
    private static long roundTripNanos(Cluster cluster) {
        long best = Long.MAX_VALUE;
        for (int i = 0; i < PINGS; i++) {
            long sent = System.nanoTime();
            cluster.onEach(cluster.topology().primaries(), node -> List.of(Command.of("PING")));
            best = Math.min(best, System.nanoTime() - sent);
        }
        return best;
    }
}
