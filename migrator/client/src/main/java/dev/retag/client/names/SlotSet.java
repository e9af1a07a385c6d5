package dev.retag.client.names;

import java.util.BitSet;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of cluster slots, written as ranges: {@code 0-5460,9000}. */
public final class SlotSet {
    /** No slot. */
    public static final SlotSet NONE = new SlotSet(new BitSet());

    /** Every slot. */
    public static final SlotSet ALL = parse("0-" + (Slots.COUNT - 1));

    private final BitSet slots;
    private final int size;

    private SlotSet(BitSet slots) {
        this.slots = slots;
        this.size = slots.cardinality();
    }

    /** Reads what {@link #toString()} prints; throws {@link IllegalArgumentException} for anything else. */
    public static SlotSet parse(String ranges) {
        BitSet slots = new BitSet();
        if (!ranges.isBlank()) {
            for (String range : ranges.split(",", -1)) {
                int dash = range.indexOf('-');
                int first = slotIn(range, dash < 0 ? range : range.substring(0, dash));
                int last = dash < 0 ? first : slotIn(range, range.substring(dash + 1));
                if (last < first) {
                    throw notARange(range);
                }
                slots.set(first, last + 1);
            }
        }
        return new SlotSet(slots);
    }

    private static int slotIn(String range, String digits) {
        int slot;
        try {
            slot = Integer.parseInt(digits.strip());
        } catch (NumberFormatException e) {
            throw notARange(range);
        }
        if (slot < 0 || slot >= Slots.COUNT) {
            throw notARange(range);
        }
        return slot;
    }

    private static IllegalArgumentException notARange(String range) {
        return new IllegalArgumentException("\"" + range
                + "\" is not a slot or a rising range of slots from 0 to 16383. Write it like 0-5460,9000.");
    }

    /** A copy of these bits. */
    public static SlotSet of(BitSet slots) {
        if (slots.length() > Slots.COUNT) {
            throw notARange(Integer.toString(slots.length() - 1));
        }
        return new SlotSet((BitSet) slots.clone());
    }

    /** Exactly these slots. */
    public static SlotSet of(int... slots) {
        BitSet bits = new BitSet();
        for (int slot : slots) {
            if (slot < 0 || slot >= Slots.COUNT) {
                throw notARange(Integer.toString(slot));
            }
            bits.set(slot);
        }
        return new SlotSet(bits);
    }

    /** Every slot that passes the test. */
    public static SlotSet where(IntPredicate test) {
        return of(IntStream.range(0, Slots.COUNT).filter(test).toArray());
    }

    /** Whether the slot is in the set. False for a negative number. */
    public boolean contains(int slot) {
        return slot >= 0 && slots.get(slot);
    }

    /** Whether the key's slot is in the set. It hashes the key only if the answer depends on it. */
    public boolean hasSlotOf(Key key) {
        return size == Slots.COUNT || (size > 0 && slots.get(key.slot()));
    }

    /** The slots in either set. */
    public SlotSet union(SlotSet other) {
        return combine(other, BitSet::or);
    }

    /** The slots in this set and not in the other. */
    public SlotSet minus(SlotSet other) {
        return combine(other, BitSet::andNot);
    }

    /** The slots in both sets. */
    public SlotSet intersect(SlotSet other) {
        return combine(other, BitSet::and);
    }

    private SlotSet combine(SlotSet other, BiConsumer<BitSet, BitSet> operation) {
        BitSet result = new BitSet();
        result.or(slots);
        operation.accept(result, other.slots);
        return new SlotSet(result);
    }

    /** Whether the set has no slot. */
    public boolean isEmpty() {
        return slots.isEmpty();
    }

    /** The number of slots. */
    public int size() {
        return size;
    }

    /** The slots in rising order. */
    public IntStream stream() {
        return slots.stream();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlotSet set && slots.equals(set.slots);
    }

    @Override
    public int hashCode() {
        return slots.hashCode();
    }

    @Override
    public String toString() {
        StringJoiner ranges = new StringJoiner(",");
        int first = slots.nextSetBit(0);
        while (first >= 0) {
            int last = slots.nextClearBit(first) - 1;
            ranges.add(first == last ? Integer.toString(first) : first + "-" + last);
            first = slots.nextSetBit(last + 1);
        }
        return ranges.toString();
    }
}
