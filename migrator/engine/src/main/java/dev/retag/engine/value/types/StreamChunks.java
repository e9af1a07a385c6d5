package dev.retag.engine.value.types;

import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Kind;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.PendingEntries.Pending;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a stream's entries and pending entries together, in order of id, which is the order that rebuilds them. */
final class StreamChunks {
    private final Source source;
    private final StreamDigest digest;
    private final @Nullable StreamBuilder builder;
    private final PendingEntries pending;

    private StreamChunks(Source source, StreamOutline outline, StreamDigest digest, @Nullable StreamBuilder builder) {
        this.source = source;
        this.digest = digest;
        this.builder = builder;
        pending = new PendingEntries(source, outline.groups(), builder != null);
    }

    static Kind walk(Source source, Digest whole, Chunks.@Nullable Destination destination) {
        StreamOutline outline = StreamOutline.read(source);
        StreamDigest digest = new StreamDigest(whole);
        StreamBuilder builder = destination == null ? null : StreamBuilder.begin(destination, outline);
        StreamChunks chunks = new StreamChunks(source, outline, digest, builder);
        chunks.entries(outline.length());
        chunks.orphansBefore(null);
        // WATCH does not see what groups do.
        Source.expect(outline.isStill(StreamOutline.read(source)));
        outline.addTo(digest);
        if (builder != null) {
            builder.finish();
        }
        return Kind.STREAM;
    }

    private void entries(long length) {
        PageSize size = PageSize.small();
        String from = "-";
        long seen = 0;
        while (seen < length) {
            List<Reply> page = source.streamPage(from, PageSize.STEP, size.count());
            seen += page.size();
            Source.expect(!page.isEmpty() && seen <= length);
            long bytes = 0;
            for (Reply entry : page) {
                String id = entry.items().get(0).text();
                List<Slice> words = entry.items().get(1).items().stream()
                        .map(word -> Slice.of(word.bytes()))
                        .toList();
                entry(StreamId.parse(id), words);
                for (Slice word : words) {
                    bytes += word.length() + PageSize.WORD_OVERHEAD;
                }
                from = "(" + id;
            }
            size.saw(page.size(), bytes);
        }
    }

    private void entry(StreamId id, List<Slice> words) {
        orphansBefore(id);
        digest.entry(id, words);
        if (builder != null) {
            builder.entry(id, words);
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
