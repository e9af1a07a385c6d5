package dev.retag.engine.value.format;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The future of a hash whose fields have deadlines: after each deadline, a 64-bit hash of the fields that remain. With
 * it a later reading can be told apart as "only expired" or "written to", without keeping any field.
 */
final class Expiries {
    /** How many of the earliest distinct field deadlines are recorded. The latest deadline is always recorded too. */
    static final int MAX_STEPS = 16_384;

    /**
     * Stands for the hash between the recorded deadlines and the latest. A real hash of 1 is safely taken as unknown.
     */
    private static final long UNKNOWN = 1;

    private static final int STEP_BYTES = 2 * Long.BYTES;

    private final long[] deadlines;
    private final long[] remainders;

    private Expiries(int steps) {
        deadlines = new long[steps];
        remainders = new long[steps];
    }

    boolean anyPassedBy(long nowMs) {
        return deadlines[0] <= nowMs;
    }

    /** The hash of the fields left at a time by which some have expired; empty where that was not followed. */
    OptionalLong remainderAt(long nowMs) {
        int found = Arrays.binarySearch(deadlines, nowMs);
        long remainder = remainders[found >= 0 ? found : -found - 2];
        return remainder == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(remainder);
    }

    int encodedLength() {
        return deadlines.length * STEP_BYTES;
    }

    void encode(ByteBuffer out) {
        for (int i = 0; i < deadlines.length; i++) {
            out.putLong(deadlines[i]).putLong(remainders[i]);
        }
    }

    static Expiries decode(ByteBuffer in) {
        if (in.remaining() % STEP_BYTES != 0) {
            throw new IllegalArgumentException("a fingerprint's list of field deadlines is cut short");
        }
        Expiries expiries = new Expiries(in.remaining() / STEP_BYTES);
        for (int i = 0; in.hasRemaining(); i++) {
            expiries.deadlines[i] = in.getLong();
            expiries.remainders[i] = in.getLong();
        }
        return expiries;
    }

    /** Takes fields in any order, in bounded memory. */
    static final class Builder {
        private final TreeMap<Long, Long> earliest = new TreeMap<>();
        private long lastDeadline = Long.MIN_VALUE;
        private long sum;

        void add(long deadline, long hash) {
            lastDeadline = Math.max(lastDeadline, deadline);
            sum += hash;
            earliest.merge(deadline, hash, Long::sum);
            if (earliest.size() > MAX_STEPS + 1) {
                earliest.pollLastEntry();
            }
        }

        /** {@code whole} is the sum over all fields, with and without deadlines. */
        Expiries build(long whole) {
            boolean complete = earliest.lastKey() == lastDeadline;
            Expiries expiries = new Expiries(earliest.size() + (complete ? 0 : 1));
            long remainder = whole;
            int step = 0;
            for (Map.Entry<Long, Long> expiring : earliest.entrySet()) {
                remainder -= expiring.getValue();
                expiries.deadlines[step] = expiring.getKey();
                expiries.remainders[step++] = remainder;
            }
            if (!complete) {
                expiries.remainders[step - 1] = UNKNOWN;
                expiries.deadlines[step] = lastDeadline;
                expiries.remainders[step] = whole - sum;
            }
            return expiries;
        }
    }
}
