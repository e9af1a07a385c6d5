package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.PageSize;
import dev.retag.engine.value.types.Source;
import dev.retag.engine.value.types.StreamAdapter;
import dev.retag.engine.value.types.StreamEntry;
import dev.retag.engine.value.types.StreamOutline;
import dev.retag.engine.value.types.StreamWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * The entries of a stream's shadow. One that the live stream has lost leaves the count and the fingerprint at once, but
 * the shadow only at {@link #purge}: until then a group may still have to make it pending.
 */
final class StreamEntries {
    private static final int MAX_TO_DELETE = 200_000;

    private final Source live;
    private final ShadowKey copy;
    private final Digest digest;
    private final StreamDigest items;
    private final StreamAdapter pages;
    private final NavigableSet<StreamId> toDelete = new TreeSet<>();
    private final List<StreamId> trimSteps = new ArrayList<>();
    private long count;

    /** Every entry up to here has been copied. */
    private StreamId top = StreamId.ZERO;

    /** Every entry up to here has been trimmed. */
    private StreamId floor = StreamId.ZERO;

    StreamEntries(Source live, ShadowKey copy, Consumer<byte[]> seen) {
        this.live = live;
        this.copy = copy;
        this.pages = new StreamAdapter(live.key());
        this.digest = new Digest(0, seen);
        this.items = new StreamDigest(digest);
    }

    long count() {
        return count;
    }

    StreamId top() {
        return top;
    }

    StreamId floor() {
        return floor;
    }

    int pageSize() {
        return pages.pageSize();
    }

    Digest digest() {
        return digest.fork();
    }

    boolean isUpTo(StreamId last) {
        return top.compareTo(last) >= 0;
    }

    /** Copies a page of the entries that were added up to the outline's last id, and returns how many. */
    int append(StreamOutline outline) {
        List<StreamEntry> read = pages.entriesAfter(live, top);
        List<StreamEntry> page = read.stream()
                .filter(entry -> entry.id().compareTo(outline.last()) <= 0)
                .toList();
        StreamId reached = page.isEmpty() || page.size() < read.size()
                ? outline.last()
                : last(page).id();
        NavigableMap<StreamId, StreamEntry> added = new TreeMap<>();
        page.forEach(entry -> added.put(entry.id(), entry));
        for (StreamOutline.Group group : outline.groups()) {
            addStandIns(group, reached, added);
        }
        added.values().forEach(new StreamWriter(copy.destination())::add);
        if (!added.isEmpty()
                && !StreamEntry.range(copy.source(), "(" + top, "+", added.size() + 1)
                        .equals(List.copyOf(added.values()))) {
            throw ShadowLost.because("its copy does not read back as it was written");
        }
        page.forEach(entry -> count(1, entry));
        top = reached;
        return page.size();
    }

    /** XADDs a placeholder for each pending id whose entry is deleted, because XCLAIM needs the entry to exist. */
    private void addStandIns(StreamOutline.Group group, StreamId upTo, Map<StreamId, StreamEntry> added) {

        for (StreamId from = top; from.compareTo(upTo) < 0; ) {
            ServerReply page = live.attempt(
                    Command.of("XPENDING", live.key(), group.name().bytes(), "(" + from, upTo, PageSize.MAX_ELEMENTS));
            List<ServerReply> pending =
                    page.isError("NOGROUP") ? List.of() : Source.checked(page).items();
            for (ServerReply entry : pending) {
                from = StreamId.parse(entry.items().get(0).text());
                if (added.putIfAbsent(from, StreamEntry.standIn(from)) == null) {
                    deleteLater(from);
                }
            }
            if (pending.size() < PageSize.MAX_ELEMENTS) {
                return;
            }
        }
    }

    /** Drops a page of the entries before the outline's first, and returns whether none is left. */
    boolean trim(StreamOutline outline) {
        StreamId first = outline.first();
        if (floor.compareTo(top) >= 0 || (first != null && floor.compareTo(first) >= 0)) {
            return true;
        }
        int most = pages.pageSize();
        List<StreamEntry> page = StreamEntry.range(copy.source(), "(" + floor, first == null ? "+" : "(" + first, most);
        if (!page.isEmpty()) {
            page.stream().filter(entry -> !toDelete.contains(entry.id())).forEach(entry -> count(-1, entry));
            floor = last(page).id();
            trimSteps.add(floor);
        }
        return page.size() < most;
    }

    /** Compares some of the shadow's entries, in ascending order and with none left out, with the live stream's. */
    void compare(List<StreamEntry> copied) {
        if (copied.isEmpty()) {
            return;
        }
        Set<StreamEntry> present = new HashSet<>(
                StreamEntry.range(live, copied.get(0).id(), last(copied).id(), copied.size() + 1));
        for (StreamEntry entry : copied) {
            if (!present.remove(entry)) {
                lose(entry);
            }
        }
        if (!present.isEmpty()) {
            throw ShadowLost.unexplained();
        }
    }

    /** Rereads the newest copied entries from the live stream, and throws if any has changed. */
    void requireSameLast(int most) {
        List<StreamEntry> last =
                StreamEntry.parse(live.ask("XREVRANGE", top, "-", "COUNT", most).items());
        List<ServerReply> copied = copy.source()
                .callAll(ranges(copy.key(), last.stream().map(StreamEntry::id).toList()));
        if (!last.equals(copied.stream()
                .flatMap(range -> StreamEntry.parse(range.items()).stream())
                .toList())) {
            throw ShadowLost.unexplained();
        }
    }

    /** Rereads these entries from the live stream, and drops those that XDEL has removed. */
    void compareEach(Collection<StreamId> ids) {
        List<ServerReply> copied = copy.source().callAll(ranges(copy.key(), ids));
        List<ServerReply> present = live.callAll(ranges(live.key(), ids));
        for (int i = 0; i < copied.size(); i++) {
            if (present.get(i).items().isEmpty()) {
                StreamEntry.parse(copied.get(i).items()).forEach(this::lose);
            }
        }
    }

    private static List<Command> ranges(Key stream, Collection<StreamId> ids) {
        return ids.stream().map(id -> Command.of("XRANGE", stream, id, id)).toList();
    }

    private void lose(StreamEntry entry) {
        if (entry.id().compareTo(floor) > 0 && deleteLater(entry.id())) {
            count(-1, entry);
        }
    }

    private boolean deleteLater(StreamId id) {
        if (toDelete.size() == MAX_TO_DELETE) {
            throw ShadowLost.forGood("too many of its entries are deleted");
        }
        return toDelete.add(id);
    }

    /** Whether {@link #purge} will need XDEL, which raises the highest deleted id for good. */
    boolean hasHoles() {
        return toDelete.higher(floor) != null;
    }

    /** Removes from the shadow the entries that have been dropped. It trims in steps, so that no command is slow. */
    void purge() {
        for (StreamId step : trimSteps) {
            copy.write("XTRIM", copy.key(), step.isLast() ? List.of("MAXLEN", 0) : List.of("MINID", step.next()));
        }
        toDelete.tailSet(floor, false).forEach(id -> copy.write("XDEL", copy.key(), id));
        trimSteps.clear();
        toDelete.clear();
    }

    private void count(int sign, StreamEntry entry) {
        digest.count(sign, () -> entry.addTo(items));
        count += sign;
    }

    private static StreamEntry last(List<StreamEntry> entries) {
        return entries.get(entries.size() - 1);
    }
}
