package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StreamId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The pending entries of all of a stream's groups, merged in order of id, a page of each group at a time. */
public final class PendingEntries {
    private static final Script TIMED_PAGE = Script.load(PendingEntries.class, "pending.lua");
    private static final int MAX_HELD = 8192;

    /**
     * @param owner null if XNACK has released it
     * @param deliveredMs meaningful only if times were asked for
     */
    public record Pending(
            Slice group, StreamId id, @Nullable Slice owner, long deliveries, long deliveredMs) {
        public @Nullable Key ownerName() {
            return owner == null ? null : Key.of(owner.toBytes());
        }

        /** Whether the two have the same owner and number of deliveries. */
        public boolean isDeliveredLike(Pending other) {
            return Objects.equals(ownerName(), other.ownerName()) && deliveries == other.deliveries;
        }
    }

    private final Source source;
    private final boolean withTimes;
    private final int pageSize;
    private final PriorityQueue<Cursor> cursors = new PriorityQueue<>(
            Comparator.comparing(cursor -> cursor.page.element().id()));

    PendingEntries(Source source, List<StreamOutline.Group> groups, boolean withTimes) {
        this.source = source;
        this.withTimes = withTimes;
        pageSize = Math.max(PageSize.STEP, Math.min(PageSize.MAX_ELEMENTS, MAX_HELD / Math.max(1, groups.size())));
        for (StreamOutline.Group group : groups) {
            requeue(new Cursor(group));
        }
    }

    /** The lowest id that has not been taken, or null. */
    @Nullable
    StreamId nextId() {
        return cursors.isEmpty() ? null : cursors.element().page.element().id();
    }

    /** Takes this id's entry from each group that has it next. */
    void take(StreamId id, Consumer<Pending> each) {
        while (id.equals(nextId())) {
            Cursor cursor = cursors.remove();
            each.accept(cursor.page.remove());
            requeue(cursor);
        }
    }

    /** Up to {@code count} of a group's pending entries, from an id as XPENDING takes it. */
    public static List<Pending> page(Source source, byte[] group, String from, long count, boolean withTimes) {
        long nowMs = 0;
        ServerReply entries;
        if (withTimes) {
            List<ServerReply> reply = source.call(TIMED_PAGE.on(List.of(source.key()), group, from, count))
                    .items();
            nowMs = reply.get(0).number();
            entries = reply.get(1);
        } else {
            entries = source.ask("XPENDING", group, from, "+", count);
        }
        return parse(group, entries, nowMs);
    }

    /** Reads XPENDING's long form, given at this time. */
    public static List<Pending> parse(byte[] group, ServerReply entries, long nowMs) {
        List<Pending> page = new ArrayList<>();
        for (ServerReply entry : entries.items()) {
            List<ServerReply> parts = entry.items();
            long idleMs = parts.get(2).number();
            byte[] owner = parts.get(1).bytes();
            boolean released = idleMs == -1 && owner.length == 0;
            page.add(new Pending(
                    Slice.of(group),
                    StreamId.parse(parts.get(0).text()),
                    released ? null : Slice.of(owner),
                    parts.get(3).number(),
                    nowMs - idleMs));
        }
        return page;
    }

    private void requeue(Cursor cursor) {
        if (cursor.page.isEmpty() && cursor.unread > 0) {
            cursor.readPage();
        }
        if (!cursor.page.isEmpty()) {
            cursors.add(cursor);
        }
    }

    private final class Cursor {
        private final byte[] group;
        private final Queue<Pending> page = new ArrayDeque<>();
        private long unread;
        private String from = "-";

        Cursor(StreamOutline.Group group) {
            this.group = group.name().bytes();
            unread = group.pending();
        }

        void readPage() {
            long count = Math.min(pageSize, unread);
            List<Pending> entries = page(source, group, from, count, withTimes);
            Source.expect(entries.size() == count);
            page.addAll(entries);
            from = "(" + entries.get(entries.size() - 1).id();
            unread -= count;
        }
    }
}
