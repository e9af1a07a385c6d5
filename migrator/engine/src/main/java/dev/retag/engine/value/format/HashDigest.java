package dev.retag.engine.value.format;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The fingerprint of a hash whose fields come, go and expire while it is kept. */
public final class HashDigest {
    private static final int MAX_DEADLINES = 4 * Expiries.MAX_STEPS;

    private final Digest field = new Digest(0, null);

    /** Each sum has the two halves of a hash and the number of fields. */
    private final long[] all = new long[3];

    private final TreeMap<Long, long[]> byDeadline = new TreeMap<>();

    /** Field deadlines from this time on are not recorded one by one, because there are too many. */
    private long horizon = Long.MAX_VALUE;

    private long beyondHorizon;
    private long lastDeadline;

    /** @param sign 1 to add the field, -1 to take it out */
    public void count(int sign, Slice name, Slice value, long deadline) {
        long high = field.high();
        long low = field.low();
        field.fieldItem(name, value, deadline);
        high = sign * (field.high() - high);
        low = sign * (field.low() - low);
        add(all, high, low, sign);
        lastDeadline = Math.max(lastDeadline, deadline);
        if (deadline >= horizon) {
            beyondHorizon += low;
        } else if (deadline != Digest.NO_DEADLINE) {
            long[] sum = byDeadline.computeIfAbsent(deadline, unused -> new long[3]);
            add(sum, high, low, sign);
            if (sum[0] == 0 && sum[1] == 0) {
                byDeadline.remove(deadline);
            } else if (byDeadline.size() > MAX_DEADLINES) {
                Map.Entry<Long, long[]> latest = byDeadline.pollLastEntry();
                horizon = latest.getKey();
                beyondHorizon += latest.getValue()[1];
            }
        }
    }

    /** Subtracts the expired fields. Returns false if some lie past the horizon, which makes this digest unusable. */
    public boolean expire(long nowMs) {
        while (!byDeadline.isEmpty() && byDeadline.firstKey() <= nowMs) {
            long[] sum = byDeadline.pollFirstEntry().getValue();
            add(all, -sum[0], -sum[1], -sum[2]);
        }
        return nowMs < horizon;
    }

    /** How many fields are sure to live past this time. */
    public long fieldsAfter(long timeMs) {
        return timeMs >= horizon
                ? 0
                : all[2]
                        - byDeadline.headMap(timeMs, true).values().stream()
                                .mapToLong(sum -> sum[2])
                                .sum();
    }

    public Fingerprint finish() {
        return new Fingerprint(ValueType.HASH, all[0], all[1], expiries(), null, null);
    }

    private @Nullable Expiries expiries() {
        if (byDeadline.isEmpty() && beyondHorizon == 0) {
            return null;
        }
        Expiries.Builder steps = new Expiries.Builder();
        long later = beyondHorizon;
        int taken = 0;
        for (Map.Entry<Long, long[]> due : byDeadline.entrySet()) {
            if (taken++ <= Expiries.MAX_STEPS) {
                steps.add(due.getKey(), due.getValue()[1]);
            } else {
                later += due.getValue()[1];
            }
        }
        if (later != 0) {
            steps.add(beyondHorizon == 0 ? byDeadline.lastKey() : lastDeadline, later);
        }
        return steps.build(all[1]);
    }

    private static void add(long[] sum, long high, long low, long fields) {
        sum[2] += fields;
        sum[0] += high;
        sum[1] += low;
    }
}
