package dev.retag.engine.value.format;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds a fingerprint from a value's parts, whether they come from a payload or from chunks.
 *
 * <p>A value is a bag of items, and its fingerprint is the sum of their XXH3 hashes, so order drops out and an expired
 * field can be subtracted. A string or a list is one long item. Receipts store the result: nothing here may change.
 */
public final class Digest {
    public static final long NO_DEADLINE = -1;

    /** A listener that is not shown short elements. Copying them would be up to 3% of what a job allocates. */
    public interface LongElements extends Consumer<byte[]> {
        /** The length of the shortest element that it wants. */
        int shortest();
    }

    private final HashStream128 item = Hashing.xxh3_128().hashStream();
    private final int shortestShown;
    private final @Nullable Consumer<byte[]> elements;
    private final long nowMs;
    private Expiries.@Nullable Builder expiries;
    private long high;
    private long low;
    private long unreplicated;
    private long tally;
    private int sign = 1;
    private GroupState groups = GroupState.NO_GROUP;
    private @Nullable PiecewiseHash piecewise;

    public Digest(long nowMs, @Nullable Consumer<byte[]> elements) {
        this.nowMs = nowMs;
        this.elements = elements;
        this.shortestShown = elements instanceof LongElements listener ? listener.shortest() : 0;
    }

    /** Adds the items that {@code items} gives, or with a sign of -1 takes them out. None may have a deadline. */
    public void count(int itemsSign, Runnable items) {
        sign = itemsSign;
        items.run();
        sign = 1;
    }

    /** A digest that starts with this one's items. None may have a deadline or count towards {@link Deliveries}. */
    public Digest fork() {
        Digest fork = new Digest(nowMs, null);
        fork.high = high;
        fork.low = low;
        return fork;
    }

    /** Notes how far a stream's consumer groups are in use. The furthest state wins. */
    void saw(GroupState state) {
        groups = state.compareTo(groups) > 0 ? state : groups;
    }

    long high() {
        return high;
    }

    long low() {
        return low;
    }

    /** Gives a list or a string its second hash. */
    public void piecewise(PiecewiseHash hash) {
        piecewise = hash;
    }

    public static double parseScore(String text) {
        return switch (text) {
            case "inf" -> Double.POSITIVE_INFINITY;
            case "-inf" -> Double.NEGATIVE_INFINITY;
            default -> Double.parseDouble(text);
        };
    }

    /** Adds to the current item a number of fixed width. */
    Digest number(long number) {
        item.putLong(number);
        return this;
    }

    /** Adds to the current item bytes that may be continued. */
    public Digest bytes(Slice bytes) {
        item.putBytes(bytes.array(), bytes.from(), bytes.length());
        return this;
    }

    /** Adds to the current item bytes and their length, so that neighbours cannot run together. */
    Digest name(Slice name) {
        item.putInt(name.length());
        return bytes(name);
    }

    /** As {@link #name}, for something that the application stored. */
    public Digest element(Slice element) {
        show(element);
        return name(element);
    }

    /** Hands an element to the listener without hashing it. */
    public void show(Slice element) {
        if (elements != null && sign > 0 && element.length() >= shortestShown) {
            elements.accept(element.toBytes());
        }
    }

    /** Puts the current item in the bag and starts the next. */
    public void endItem() {
        HashValue128 hash = item.get();
        item.reset();
        high += sign * hash.getMostSignificantBits();
        low += sign * hash.getLeastSignificantBits();
    }

    /** As {@link #endItem}, for one that counts towards {@link Deliveries}. */
    void endUnreplicatedItem(long count) {
        long before = low;
        endItem();
        unreplicated += low - before;
        tally += Math.min(count, Integer.MAX_VALUE); // XNACK FATAL sets a count that would overflow the sum
    }

    /** Adds a whole string, or the first piece of one that is longer than any HyperLogLog. */
    public void string(Slice string) {
        byte[] registers = HyperLogLog.registers(string);
        if (registers == null) {
            show(string);
            item.putBoolean(false);
            bytes(string);
        } else {
            item.putBoolean(true).putBytes(registers);
        }
    }

    public void member(Slice member) {
        element(member).endItem();
    }

    /** Adding zero turns -0 into 0, as a server does whenever it packs a sorted set. */
    public void scored(Slice member, double score) {
        element(member).number(Double.doubleToLongBits(score + 0.0)).endItem();
    }

    public void field(Slice name, Slice value, long deadline) {
        if (deadline == NO_DEADLINE) {
            fieldItem(name, value, deadline);
        } else if (deadline > nowMs) {
            long before = low;
            fieldItem(name, value, deadline);
            if (expiries == null) {
                expiries = new Expiries.Builder();
            }
            expiries.add(deadline, low - before);
        }
    }

    void fieldItem(Slice name, Slice value, long deadline) {
        element(name).element(value);
        if (deadline != NO_DEADLINE) {
            number(deadline);
        }
        endItem();
    }

    public Fingerprint finish(ValueType type) {
        if (piecewise != null) {
            return new Fingerprint(type, high, low, piecewise);
        }
        return new Fingerprint(
                type,
                high,
                low,
                expiries == null ? null : expiries.build(low),
                unreplicated == 0 ? null : new Deliveries(low - unreplicated, tally),
                type == ValueType.STREAM ? groups : null);
    }
}
