package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.ListHash;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A list's shadow: an unbroken run of the live list's elements. */
final class ListRun {
    private final ShadowKey copy;
    private final ListSegments segments = new ListSegments();

    /** The elements still to trim from each end of the shadow. Pops are gathered into one LTRIM. */
    private final Map<ListEnd, Long> uncut = new EnumMap<>(ListEnd.class);

    ListRun(ShadowKey copy) {
        this.copy = copy;
    }

    long size() {
        return segments.size();
    }

    void cut(ListEnd end, long count) {
        segments.cut(end, count);
        uncut.merge(end, count, Long::sum);
    }

    /** Adds elements, given in the list's order, and reads them back. */
    void extend(ListEnd end, List<Key> elements) {
        List<byte[]> pushed = new ArrayList<>(elements.stream().map(Key::bytes).toList());
        if (end == ListEnd.HEAD) {
            Collections.reverse(pushed);
        }
        current().destination().writeAll(end == ListEnd.HEAD ? "LPUSH" : "RPUSH", 1, pushed);
        segments.add(end, elements);
        if (!edge(end, elements.size()).equals(elements)) {
            throw ShadowLost.because("its copy does not read back as it was written");
        }
    }

    /** Up to this many elements at one end, in the list's order. */
    List<Key> edge(ListEnd end, int count) {
        if (count == 0) {
            return List.of();
        }
        Source source = current().source();
        return elements(end == ListEnd.HEAD ? source.ask("LRANGE", 0, count - 1) : source.ask("LRANGE", -count, -1));
    }

    static List<Key> elements(ServerReply range) {
        return range.items().stream().map(element -> Key.of(element.bytes())).toList();
    }

    /** The positions, in ascending order, of the first so many elements with this value from one end. */
    List<Long> find(Key value, ListEnd from, long most) {
        return current()
                .source()
                .ask("LPOS", value.bytes(), "RANK", from == ListEnd.HEAD ? 1 : -1, "COUNT", most)
                .items()
                .stream()
                .map(ServerReply::number)
                .sorted()
                .toList();
    }

    /** Removes what {@link #find} has just found. */
    void remove(Key value, ListEnd from, List<Long> positions) {
        current().write("LREM", copy.key(), from == ListEnd.HEAD ? positions.size() : -positions.size(), value.bytes());
        for (int i = positions.size() - 1; i >= 0; i--) {
            segments.edit(positions.get(i), -1);
        }
    }

    void insert(String side, Key pivot, long position, Key value) {
        current().write("LINSERT", copy.key(), side, pivot.bytes(), value.bytes());
        segments.edit(position, 1);
    }

    void set(long position, Key value) {
        current().write("LSET", copy.key(), position, value.bytes());
        segments.edit(position, 0);
    }

    /** Rehashes the edited segments, and confirms the shadow's length by LLEN. */
    void settle() {
        Source source = current().source();
        segments.rehash(source);
        if (source.ask("LLEN").number() != size()) {
            throw ShadowLost.unexplained();
        }
    }

    ListHash hash() {
        return segments.whole();
    }

    private ShadowKey current() {
        if (!uncut.isEmpty()) {
            copy.write(
                    "LTRIM",
                    copy.key(),
                    uncut.getOrDefault(ListEnd.HEAD, 0L),
                    -1 - uncut.getOrDefault(ListEnd.TAIL, 0L));
            uncut.clear();
        }
        return copy;
    }
}
