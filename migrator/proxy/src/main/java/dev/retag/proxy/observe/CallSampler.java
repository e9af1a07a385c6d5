package dev.retag.proxy.observe;

import dev.retag.client.names.Key;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Picks the operations whose names are read. Calls are sorted by their commands and the lengths of their keys, which
 * costs next to nothing. Every call of a rare sort is picked, and few of a frequent one.
 */
final class CallSampler {
    private static final int SORTS = 4096;
    private static final int PICKED_IN_A_PERIOD = 16;
    private static final int THEN_ONE_IN = 64;
    private static final int PICKED_WHEN_BUSY = 48;
    private static final int BUSY_ONE_IN = 256;
    private static final int MEASURED_KEYS = 8;

    /** The loops share it without a lock. A lost update only picks one call more. */
    private final byte[] picked = new byte[SORTS];

    /** Adds one command to the hash of an operation, which starts as 0. */
    static int hash(int soFar, String command, Key[] keys) {
        int hash = 31 * soFar + command.hashCode();
        for (int i = 0; i < Math.min(MEASURED_KEYS, keys.length); i++) {
            hash = 31 * hash + keys[i].length();
        }
        return hash;
    }

    /** How many calls this one stands for; 0 if it is passed over. */
    int weigh(int hash) {
        int sort = ((hash * 0x9E3779B9) >>> 20) & (SORTS - 1);
        if (picked[sort] < PICKED_IN_A_PERIOD) {
            picked[sort]++;
            return 1;
        }
        boolean busy = picked[sort] >= PICKED_WHEN_BUSY;
        int oneIn = busy ? BUSY_ONE_IN : THEN_ONE_IN;
        if ((ThreadLocalRandom.current().nextInt() & (oneIn - 1)) != 0) {
            return 0;
        }
        if (!busy) {
            picked[sort]++;
        }
        return oneIn;
    }

    void startPeriod() {
        Arrays.fill(picked, (byte) 0);
    }
}
