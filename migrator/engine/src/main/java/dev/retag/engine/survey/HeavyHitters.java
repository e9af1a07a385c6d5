package dev.retag.engine.survey;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.client.names.Key;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The heaviest tags of a stream, in bounded memory: the Space-Saving algorithm, evicting in batches.
 *
 * <p>When the table is full its lighter half is dropped, and {@link #floor} rises to the heaviest weight dropped. A
 * newcomer is credited with the floor, since it may have been dropped before. So no tag is ever underrated, and every
 * tag heavier than the floor is in the table. Until the first drop all weights are exact.
 */
public final class HeavyHitters {
    private static final long CAPACITY_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD = 112;

    // Every key of a scan is added, so a tag's numbers lie together in one array, under open addressing: one cache
    // miss.
    private static final int HASH = 0;
    private static final int CREDIT = 1;
    private static final int SEEN = 2;
    private static final int COUNT = 3;
    private static final int WIDTH = 4;

    private long[] rows = new long[16 * WIDTH];
    private @Nullable Key[] tags = new Key[16];
    private int size;
    private final long capacityBytes;
    private long tableBytes;
    private long floor;

    public HeavyHitters() {
        this(CAPACITY_BYTES);
    }

    HeavyHitters(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    public void add(Key tag, long weight) {
        long hash = hash(tag);
        int at = find(hash);
        if (rows[at + COUNT] == 0) {
            makeRoom();
            at = insert(hash, tag);
            rows[at + CREDIT] = floor;
        }
        rows[at + SEEN] += weight;
        rows[at + COUNT]++;
    }

    /** The tags with the most weight seen, heaviest first. */
    public List<Key> top(int count) {
        TreeSet<Key> top =
                new TreeSet<>(Comparator.comparingLong(this::seen).reversed().thenComparing(tag -> tag));
        for (Key tag : tags) {
            if (tag != null && top.add(tag) && top.size() > count) {
                top.pollLast();
            }
        }
        return List.copyOf(top);
    }

    /** The tag's weight, short by at most the floor. */
    public long seen(Key tag) {
        return rows[find(hash(tag)) + SEEN];
    }

    /** How many additions {@link #seen} sums. */
    public long count(Key tag) {
        return rows[find(hash(tag)) + COUNT];
    }

    /** The most that a forgotten tag can weigh; 0 while none was forgotten. */
    public long floor() {
        return floor;
    }

    /** Two tags with the same 64 bits would count as one, which is too rare to matter to a report. */
    private static long hash(Key tag) {
        return Hashing.xxh3_64().hashBytesToLong(tag.bytes());
    }

    /** Where this hash's row starts, or the empty row that it would get. */
    private int find(long hash) {
        int at = (int) hash * WIDTH & (rows.length - 1);
        while (rows[at + COUNT] != 0 && rows[at + HASH] != hash) {
            at = (at + WIDTH) & (rows.length - 1);
        }
        return at;
    }

    private int insert(long hash, Key tag) {
        int at = find(hash);
        rows[at + HASH] = hash;
        tags[at / WIDTH] = tag;
        size++;
        tableBytes += tag.length() + ENTRY_OVERHEAD;
        return at;
    }

    private void makeRoom() {
        if (tableBytes > capacityBytes) {
            long[] ratings = new long[size];
            for (int at = 0, next = 0; at < rows.length; at += WIDTH) {
                if (rows[at + COUNT] != 0) {
                    ratings[next++] = rows[at + CREDIT] + rows[at + SEEN];
                }
            }
            Arrays.sort(ratings);
            floor = ratings[(size - 1) / 2];
            rebuild(tags.length, floor);
        } else if (size > tags.length / 4 * 3) {
            rebuild(2 * tags.length, -1);
        }
    }

    private void rebuild(int places, long ratedAbove) {
        long[] oldRows = rows;
        @Nullable Key[] oldTags = tags;
        rows = new long[places * WIDTH];
        tags = new Key[places];
        size = 0;
        tableBytes = 0;
        for (int at = 0; at < oldRows.length; at += WIDTH) {
            Key tag = oldTags[at / WIDTH];
            if (tag != null && oldRows[at + CREDIT] + oldRows[at + SEEN] > ratedAbove) {
                System.arraycopy(oldRows, at, rows, insert(oldRows[at + HASH], tag), WIDTH);
            }
        }
    }
}
