package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.state.Receipts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bounded run of one side's names, packed into a few arrays and grouped by target slot. */
final class NameWindow {
    static final int LARGEST_BYTES = 24 << 20;

    private static final int INDEX_BITS = 24;

    /**
     * Slots come in runs of 16, so a small batch mostly goes to one node, in one packet. With the bits of its number reversed,
     * the next run is on another node, which keeps them all busy.
     */
    private static final int RUN_BITS = 4;

    private final Namespace side;

    /** What every name starts with, and so is not stored. */
    private final byte[] prefix;

    private byte[] names = new byte[1 << 12];
    private int[] ends = new int[1 << 8];

    /** For each name: its target slot, then its receipt's order, then its index. */
    private long[] order = new long[1 << 8];

    private int count;
    private int taken;
    private @Nullable Key previous;

    NameWindow(Namespace side) {
        this.side = side;
        this.prefix = side.commonPrefix();
    }

    void add(NamePair pair) {
        byte[] name = side.name(pair).bytes();
        int start = startOf(count);
        int end = start + name.length - prefix.length;
        if (end > names.length) {
            // The page that fills a window is added whole, so there must be room to grow past the limit.
            names = Arrays.copyOf(
                    names, Math.max(end + end / 8, Math.min(4 * names.length, LARGEST_BYTES + (1 << 20))));
        }
        if (count == ends.length) {
            ends = Arrays.copyOf(ends, 2 * count);
            order = Arrays.copyOf(order, 2 * count);
        }
        System.arraycopy(name, prefix.length, names, start, end - start);
        ends[count] = end;
        int slot = pair.newName().slot();
        long spread = (Long.reverse(slot >>> RUN_BITS) >>> 50) | (slot & ((1 << RUN_BITS) - 1));
        order[count] = (((spread << 24) | Receipts.order(pair.newName())) << INDEX_BITS) | count;
        count++;
    }

    boolean isFull(int maxKeys) {
        return count >= maxKeys || startOf(count) >= LARGEST_BYTES;
    }

    void sort() {
        Arrays.sort(order, 0, count);
    }

    /** The next names in order, without the repeats that SCAN can give. Empty at the end. */
    List<Key> take(int most, int maxBytes) {
        List<Key> batch = new ArrayList<>(Math.min(most, count - taken));
        for (long bytes = 0; taken < count && batch.size() < most && bytes < maxBytes; taken++) {
            int index = (int) (order[taken] & ((1 << INDEX_BITS) - 1));
            Key name = nameAt(index);
            if (!name.equals(previous)) {
                batch.add(name);
                bytes += name.length();
            }
            previous = name;
        }
        return batch;
    }

    private Key nameAt(int index) {
        int length = ends[index] - startOf(index);
        byte[] name = Arrays.copyOf(prefix, prefix.length + length);
        System.arraycopy(names, startOf(index), name, prefix.length, length);
        return Key.of(name);
    }

    private int startOf(int index) {
        return index == 0 ? 0 : ends[index - 1];
    }
}
