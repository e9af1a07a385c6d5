package dev.retag.engine.pace;

import java.time.Duration;
import java.time.Instant;

/**
 * How fast to go now, and why no faster.
 *
 * @param rate the automatic rate, in keys a second, where 4 KiB count as one more key; 0 when the operator has set the pace
 * @param noiseMicros delay that the cluster shows even at the slowest pace, and so is not retag's doing
 * @param calmUntil no speeding up before this
 */
public record Pace(
        long rate, int batchKeys, int batchBytes, int windowKeys, String reason, long noiseMicros, Instant calmUntil) {
    static final int LARGEST_WINDOW = 1_000_000;
    static final long SLOWEST = 2_000;
    static final long FASTEST = 2_000_000;
    static final long TOLERATED_DELAY_MICROS = 1_500;

    public static final long LOCAL_ROUND_TRIP_MICROS = 200;
    private static final long SERVER_MICROS_A_KEY = 5;
    private static final long MAX_BYTES_AT_ONCE = 12 << 20;
    private static final long MAX_BATCHES = 32;
    private static final long NEAR_ROUND_TRIP_MICROS = 1_000;
    private static final int MAX_KEYS_WATCHED_NEAR = 4_000;
    private static final long FIRST_RATE = 10_000;
    private static final Duration CALM = Duration.ofMillis(400);
    private static final String SPEEDING_UP = "automatic pace, speeding up";

    public static Pace first(Limits limits) {
        return new Pace(0, 0, 0, 0, "", 0, Instant.EPOCH).next(Load.CALM, limits, Instant.EPOCH);
    }

    /** The controller: it cuts the rate by a share at any sign of strain, and raises it slowly while there is none. */
    public Pace next(Load load, Limits limits, Instant now) {
        if (limits.fullSpeed()) {
            return new Pace(0, 1_000, 2 << 20, LARGEST_WINDOW, "the servers (full speed)", 0, calmUntil).fittedTo(load);
        }
        if (!limits.automatic()) {
            return fixed(load, limits);
        }
        long current = rate == 0 ? FIRST_RATE : rate;
        long noise = Math.min(noiseMicros, (3 * noiseMicros + load.delayMicros()) / 4);
        if (!load.laggingNode().isEmpty()) {
            return automatic(current / 2, "replica lag on " + load.laggingNode(), noise, now.plus(CALM), load);
        }
        if (load.demand() != Load.Demand.NONE && load.delayMicros() > noise + TOLERATED_DELAY_MICROS) {
            long learnt = current == SLOWEST ? (noise + load.delayMicros()) / 2 : noise;
            return automatic(current * 3 / 4, "latency on " + load.slowNode(), learnt, now.plus(CALM), load);
        }
        if (now.isBefore(calmUntil)) {
            return automatic(current, reason, noise, calmUntil, load);
        }
        return load.demand() == Load.Demand.HELD_BACK || rate == 0
                ? automatic(rate == 0 ? current : current * 5 / 4, SPEEDING_UP, noise, calmUntil, load)
                : automatic(current, "the servers (short turns)", noise, calmUntil, load);
    }

    /**
     * How many batches to have under way. Each waits out several round trips, during which the servers would stand idle, so
     * a distant cluster takes more. They all sit in buffers at once, which the nodes' free memory and the heap must hold.
     */
    public int batchesAtOnce(Load load, Limits limits) {
        long fewest = limits.fullSpeed() ? 3 : 2;
        // A server interleaves its clients' pipelines, so with only a few they finish together and leave it idle.
        long beside = limits.fullSpeed() ? 6 : 2;
        long inTransit =
                Math.max(0, load.roundTripMicros() - LOCAL_ROUND_TRIP_MICROS) / (SERVER_MICROS_A_KEY * batchKeys);
        long fitting = Math.min(MAX_BYTES_AT_ONCE, load.headroom() / 16) / batchBytes;
        return (int) Math.max(fewest, Math.min(beside + inTransit, Math.min(fitting, MAX_BATCHES)));
    }

    /**
     * A batch that is deleted under WATCH spends half its time waiting for the feed's PINGs, so a distant cluster needs more
     * of them. A near node is kept busy by fewer, and 4,000 keys at once cost it 4% less CPU than 8,000.
     */
    public int deletesAtOnce(Load load, Limits limits) {
        int reading = batchesAtOnce(load, limits);
        int deleting = reading + (reading - 2) / 2;
        return load.roundTripMicros() < NEAR_ROUND_TRIP_MICROS
                ? Math.min(deleting, MAX_KEYS_WATCHED_NEAR / batchKeys)
                : deleting;
    }

    private Pace fixed(Load load, Limits limits) {
        long keys = limits.keysPerSecond() > 0 ? limits.keysPerSecond() : 10_000;
        long bytes = limits.bytesPerSecond() > 0 ? limits.bytesPerSecond() : Long.MAX_VALUE;
        String why = "the limit of " + limits.describe();
        int batch = (int) Math.min(keys / 25, 250);
        return new Pace(0, batch, (int) Math.min(bytes / 25, 256 << 10), window(keys), why, 0, calmUntil)
                .fittedTo(load);
    }

    /** Slow enough that a second's work cannot use up a node's free memory. */
    private static Pace automatic(long wanted, String why, long noise, Instant calmUntil, Load load) {
        long ceiling = Math.min(FASTEST, Math.max(SLOWEST, load.headroom() / 256));
        long rate = Math.max(SLOWEST, Math.min(wanted, ceiling));
        String reason = wanted > ceiling && ceiling < FASTEST ? "free memory on " + load.fullestNode() : why;
        return new Pace(rate, 40, 64 << 10, window(4 * rate), reason, noise, calmUntil).fittedTo(load);
    }

    private static int window(long keys) {
        return (int) Math.max(1, Math.min(keys, LARGEST_WINDOW));
    }

    /** A batch sits in the servers' buffers, so it shrinks with their free memory. */
    private Pace fittedTo(Load load) {
        return new Pace(
                rate,
                (int) Math.max(1, Math.min(batchKeys, Math.max(16, load.headroom() / 32_768))),
                (int) Math.max(1, Math.min(batchBytes, Math.max(16 << 10, load.headroom() / 32))),
                windowKeys,
                reason,
                noiseMicros,
                calmUntil);
    }
}
