package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.ListHash;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The hash of a list that is edited, kept in short segments, so that an edit costs the rereading of one. */
final class ListSegments {
    private static final int MAX_ELEMENTS = 256;
    private static final int MAX_BYTES = 64 << 10;

    private static final class ListSegment {
        int size;

        /** The segment's hash, or null if the segment has been edited since it was hashed. */
        @Nullable
        ListHash hash = new ListHash();
    }

    private final List<ListSegment> segments = new ArrayList<>();
    private long size;
    private boolean edited;

    long size() {
        return size;
    }

    /** Adds elements, given in the list's order. */
    void add(ListEnd end, List<Key> elements) {
        List<ListSegment> added = new ArrayList<>();
        ListSegment open = null;
        for (Key element : elements) {
            if (open == null || !fits(open, 1, 0)) {
                open = new ListSegment();
                added.add(open);
            }
            open.size++;
            Objects.requireNonNull(open.hash).append(Slice.of(element.bytes()));
        }
        int at = end == ListEnd.HEAD ? 0 : segments.size();
        segments.addAll(at, added);
        size += elements.size();
        join(end == ListEnd.HEAD ? added.size() : at);
    }

    /** Joins a segment to the one before it, if they are short. */
    private void join(int index) {
        if (index > 0 && index < segments.size()) {
            ListSegment first = segments.get(index - 1);
            ListSegment second = segments.get(index);
            if (first.hash != null && second.hash != null && fits(first, second.size, second.hash.weight())) {
                first.hash.append(second.hash);
                first.size += second.size;
                segments.remove(index);
            }
        }
    }

    private static boolean fits(ListSegment segment, int elements, long bytes) {
        return segment.hash != null
                && segment.size + elements <= MAX_ELEMENTS
                && segment.hash.weight() + bytes < MAX_BYTES;
    }

    void cut(ListEnd end, long count) {
        for (long left = count; left > 0; ) {
            int index = end == ListEnd.HEAD ? 0 : segments.size() - 1;
            int taken = (int) Math.min(left, segments.get(index).size);
            resize(index, -taken);
            left -= taken;
        }
    }

    /** Notes that the element at this position was changed (0), removed (-1) or given a neighbour (1). */
    void edit(long position, int growth) {
        int index = 0;
        for (long end = segments.get(0).size; end <= position; end += segments.get(index).size) {
            index++;
        }
        resize(index, growth);
    }

    private void resize(int index, int growth) {
        ListSegment segment = segments.get(index);
        segment.size += growth;
        segment.hash = null;
        size += growth;
        edited = true;
        if (segment.size == 0) {
            segments.remove(index);
        }
    }

    /** Reads the edited segments back from the shadow. */
    void rehash(Source copy) {
        long at = 0;
        for (int i = 0; edited && i < segments.size(); at += segments.get(i++).size) {
            ListSegment segment = segments.get(i);
            if (segment.hash == null) {
                List<ServerReply> elements =
                        copy.ask("LRANGE", at, at + segment.size - 1).items();
                if (elements.size() != segment.size) {
                    throw ShadowLost.unexplained();
                }
                ListHash hash = new ListHash();
                elements.forEach(element -> hash.append(Slice.of(element.bytes())));
                segment.hash = hash;
            }
        }
        edited = false;
    }

    /** The hash of the whole list. Call {@link #rehash} first. */
    ListHash whole() {
        ListHash whole = new ListHash();
        segments.forEach(segment -> whole.append(Objects.requireNonNull(segment.hash)));
        return whole;
    }
}
