package dev.retag.engine.value.types;

import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.PendingEntries.Pending;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a stream's entries and pending entries together, in order of id, which is the order that rebuilds them. */
final class StreamChunks {
    private final StreamDigest digest;
    private final @Nullable StreamBuilder builder;
    private final PendingEntries pending;

    private StreamChunks(Source source, StreamOutline outline, StreamDigest digest, @Nullable StreamBuilder builder) {
        this.digest = digest;
        this.builder = builder;
        pending = new PendingEntries(source, outline.groups(), builder != null);
    }

    static void walk(
            Source source, Supplier<List<StreamEntry>> pages, Digest whole, @Nullable Destination destination) {
        StreamOutline outline = StreamOutline.read(source);
        StreamDigest digest = new StreamDigest(whole);
        StreamBuilder builder = destination == null ? null : StreamBuilder.begin(destination, outline);
        StreamChunks chunks = new StreamChunks(source, outline, digest, builder);
        for (long seen = 0; seen < outline.length(); ) {
            List<StreamEntry> page = pages.get();
            seen += page.size();
            Source.expect(!page.isEmpty() && seen <= outline.length());
            page.forEach(chunks::entry);
        }
        chunks.orphansBefore(null);
        // XREADGROUP, XACK and XCLAIM do not trip WATCH.
        Source.expect(outline.isStill(StreamOutline.read(source)));
        outline.addTo(digest);
        if (builder != null) {
            builder.finish();
        }
    }

    private void entry(StreamEntry entry) {
        StreamId id = entry.id();
        orphansBefore(id);
        entry.addTo(digest);
        if (builder != null) {
            builder.entry(entry);
        }
        pending.take(id, this::pending);
    }

    /** Takes the pending entries whose entry was deleted or trimmed away: those below the limit, or all. */
    private void orphansBefore(@Nullable StreamId limit) {
        for (StreamId id = pending.nextId();
                id != null && (limit == null || id.compareTo(limit) < 0);
                id = pending.nextId()) {
            if (builder != null) {
                builder.addStandIn(id);
            }
            pending.take(id, this::pending);
            if (builder != null) {
                builder.removeStandIn(id);
            }
        }
    }

    private void pending(Pending entry) {
        digest.pending(entry.group(), entry.id(), entry.deliveries());
        if (entry.owner() != null) {
            digest.owner(entry.group(), entry.id(), entry.owner());
        }
        if (builder != null) {
            builder.pending(entry);
        }
    }
}
