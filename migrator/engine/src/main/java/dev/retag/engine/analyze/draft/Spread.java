package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Slots;
import java.util.Arrays;

/** How evenly one id of a name divides the keys that carry it: their number in each of a few hash buckets. */
public final class Spread {
    /** With fewer keys than this, a lopsided split is chance, and too small to matter. */
    private static final int ENOUGH_KEYS = 200;

    private static final int FEW_VALUES = 8;

    private final long[] buckets = new long[64];

    void add(String id, long keys) {
        byte[] bytes = Shapes.bytes(id);
        buckets[Slots.crc16(bytes, 0, bytes.length) % buckets.length] += keys;
    }

    void absorb(Spread other) {
        Arrays.setAll(buckets, i -> buckets[i] + other.buckets[i]);
    }

    /** Whether the id has few values, or one that takes over a third of the keys, as a year or a region would. */
    boolean isCoarse() {
        return keys() >= ENOUGH_KEYS
                && (values() <= FEW_VALUES || Arrays.stream(buckets).anyMatch(n -> n * 3 > keys()));
    }

    /** Whether splitting by the id would only move the keys, all to one new tag. */
    boolean isConstant() {
        return keys() >= ENOUGH_KEYS && values() == 1;
    }

    private long keys() {
        return Arrays.stream(buckets).sum();
    }

    private long values() {
        return Arrays.stream(buckets).filter(n -> n > 0).count();
    }
}
