package dev.retag.engine.analyze;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.survey.HeavyHitters;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first pass, over every key: totals for each slot, the biggest keys, and which tags deserve a closer look. */
final class Census {
    record Measured(Key key, KeyStats stats) {}

    private final long[] slotKeys = new long[Slots.COUNT];
    private final long[] slotBytes = new long[Slots.COUNT];
    private final HeavyHitters tagsByKeys = new HeavyHitters();
    private final HeavyHitters tagsByBytes = new HeavyHitters();
    private final TreeSet<Measured> biggest = new TreeSet<>(
            Comparator.<Measured>comparingLong(m -> -m.stats().bytes()).thenComparing(Measured::key));
    private final KeyTally untagged = new KeyTally();
    private final int top;
    private final long oneIn;
    private long measured;
    private long ownKeys;

    Census(int top, long oneIn) {
        this.top = top;
        this.oneIn = oneIn;
    }

    void visit(Key key, @Nullable KeyStats stats) {
        int slot = key.slot();
        long bytes = stats == null ? 0 : stats.bytes() * oneIn;
        slotKeys[slot]++;
        slotBytes[slot] += bytes;
        measured += stats == null ? 0 : 1;
        if (OwnKeys.isOwn(key)) {
            ownKeys++;
            return;
        }
        Key tag = key.tag();
        if (tag == null) {
            untagged.add(stats);
        } else {
            tagsByKeys.add(tag, 1);
            if (stats != null) {
                tagsByBytes.add(tag, bytes);
            }
        }
        boolean contends = stats != null
                && (biggest.size() < top
                        || stats.bytes() >= biggest.last().stats().bytes());
        if (stats != null && contends && biggest.add(new Measured(key, stats)) && biggest.size() > top) {
            biggest.pollLast();
        }
    }

    /** The largest tags by bytes, then any others among those with the most keys. */
    List<Key> largestTags(int count) {
        return Stream.concat(tagsByBytes.top(count).stream(), tagsByKeys.top((count + 1) / 2).stream())
                .distinct()
                .toList();
    }

    /** Likewise for slots. */
    IntStream largestSlots(int count) {
        return IntStream.concat(largest(slotBytes, count), largest(slotKeys, (count + 1) / 2))
                .distinct();
    }

    static IntStream largest(long[] bySlot, int count) {
        return IntStream.range(0, Slots.COUNT)
                .filter(slot -> bySlot[slot] > 0)
                .boxed()
                .sorted(Comparator.comparingLong(slot -> -bySlot[slot]))
                .limit(count)
                .mapToInt(slot -> slot);
    }

    /** The most bytes that a tag can hold and still have been forgotten; 0 if none was. */
    long forgottenTagBytes() {
        return tagsByBytes.floor();
    }

    long forgottenTagKeys() {
        return tagsByKeys.floor();
    }

    List<Measured> biggestKeys() {
        return List.copyOf(biggest);
    }

    long keysIn(int slot) {
        return slotKeys[slot];
    }

    long bytesIn(int slot) {
        return slotBytes[slot];
    }

    List<Long> slotBytes() {
        return Arrays.stream(slotBytes).boxed().toList();
    }

    int top() {
        return top;
    }

    KeyTally untagged() {
        return untagged;
    }

    long measured() {
        return measured;
    }

    long ownKeys() {
        return ownKeys;
    }
}
