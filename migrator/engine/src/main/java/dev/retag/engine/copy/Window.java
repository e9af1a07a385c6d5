package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import dev.retag.engine.state.Receipts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bounded run of one side's names, packed into a few arrays and grouped by target slot. */
final class Window {
    static final int LARGEST_BYTES = 24 << 20;

    private static final int INDEX_BITS = 24;

    private final Side side;
    private final int mostBytes;
    private byte[] names = new byte[1 << 12];
    private int[] ends = new int[1 << 8];

    /** For each name: its target slot, then its receipt's order, then its index. */
    private long[] order = new long[1 << 8];

    private int count;
    private int taken;
    private @Nullable Key previous;

    Window(Side side) {
        this(side, LARGEST_BYTES);
    }

    Window(Side side, int mostBytes) {
        this.side = side;
        this.mostBytes = mostBytes;
    }

    void add(Pair pair, int targetSlot) {
        byte[] name = side.name(pair).bytes();
        int start = startOf(count);
        if (start + name.length > names.length) {
            names = Arrays.copyOf(
                    names, Math.max(start + name.length, Math.min(4 * names.length, mostBytes + (1 << 20))));
        }
        if (count == ends.length) {
            ends = Arrays.copyOf(ends, 2 * count);
            order = Arrays.copyOf(order, 2 * count);
        }
        System.arraycopy(name, 0, names, start, name.length);
        ends[count] = start + name.length;
        // With its bits reversed, neighbouring slots belong to different nodes, so every batch keeps them all busy.
        long spread = Long.reverse(targetSlot) >>> 50;
        order[count] = (((spread << 24) | Receipts.order(pair.newName())) << INDEX_BITS) | count;
        count++;
    }

    boolean isFull(int mostKeys) {
        return count >= mostKeys || startOf(count) >= mostBytes;
    }

    void sort() {
        Arrays.sort(order, 0, count);
    }

    /** The next names in order, without the repeats that SCAN can give. Empty at the end. */
    List<Key> take(int most) {
        List<Key> batch = new ArrayList<>(Math.min(most, count - taken));
        for (; taken < count && batch.size() < most; taken++) {
            int index = (int) (order[taken] & ((1 << INDEX_BITS) - 1));
            Key name = Key.of(Arrays.copyOfRange(names, startOf(index), ends[index]));
            if (!name.equals(previous)) {
                batch.add(name);
            }
            previous = name;
        }
        return batch;
    }

    private int startOf(int index) {
        return index == 0 ? 0 : ends[index - 1];
    }
}
