package dev.retag.engine.analyze.draft.family;

import dev.retag.client.names.Slots;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** How evenly one id of a name divides the keys that carry it: their number in each of a few hash buckets. */
public final class Spread {
    /** With fewer keys than this, a lopsided split is chance, and too small to matter. */
    private static final int ENOUGH_KEYS = 200;

    private static final int FEW_VALUES = 8;

    private static final int FEW_ENDINGS = 16;

    private final long[] buckets = new long[64];

    /** What follows the last underscore of each id. An id with none ends in "". */
    private final Set<String> endings = new HashSet<>();

    /** A few of the different texts before the first underscore. */
    private final Set<String> starts = new HashSet<>();

    public void add(String id, long keys) {
        if (endings.size() <= FEW_ENDINGS && !endings.contains("")) {
            int first = id.indexOf('_');
            endings.add(first <= 0 ? "" : id.substring(id.lastIndexOf('_') + 1));
            if (first > 0 && starts.size() < 2) {
                starts.add(id.substring(0, first));
            }
        }
        byte[] bytes = Shapes.bytes(id);
        buckets[Slots.crc16(bytes, 0, bytes.length) % buckets.length] += keys;
    }

    public void absorb(Spread other) {
        other.endings.stream().limit(FEW_ENDINGS + 1).forEach(endings::add);
        starts.addAll(other.starts);
        Arrays.setAll(buckets, i -> buckets[i] + other.buckets[i]);
    }

    /** Whether the id has few values, or one that takes over a third of the keys, as a year or a region would. */
    public boolean isCoarse() {
        return keys() >= ENOUGH_KEYS
                && (values() <= FEW_VALUES || Arrays.stream(buckets).anyMatch(n -> n * 3 > keys()));
    }

    /** Whether these are an id and then one of a few words, as alice_settings and alice_job_weights are. */
    public boolean endsInWord() {
        return starts.size() > 1
                && endings.size() > 1
                && endings.size() <= FEW_ENDINGS
                && keys() > 2L * endings.size()
                && !endings.contains("");
    }

    /** Whether splitting by the id would only move the keys, all to one new tag. */
    public boolean isConstant() {
        return keys() >= ENOUGH_KEYS && values() == 1;
    }

    private long keys() {
        return Arrays.stream(buckets).sum();
    }

    private long values() {
        return Arrays.stream(buckets).filter(n -> n > 0).count();
    }
}
