package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.Obstacle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's entries. {@link StreamOutline} and {@link PendingEntries} read the rest, and {@link StreamWriter} writes it. */
public final class StreamAdapter extends RangeAdapter {
    private String from = "-";

    public StreamAdapter(Key key) {
        super(key, ValueType.STREAM, PageSize.small());
    }

    /** A page of the entries after this id. */
    public List<StreamEntry> entriesAfter(Source source, StreamId id) {
        from = "(" + id;
        return entries(page(source));
    }

    /** How many entries like the latest make a page. */
    public int pageSize() {
        return size.count();
    }

    @Override
    Command pageCommand() {
        return range("XRANGE", from, PageSize.STEP, Command.of("XRANGE", key, from, "+", "COUNT", asked));
    }

    List<StreamEntry> entries(ServerReply page) {
        List<StreamEntry> entries = StreamEntry.parse(page.items());
        saw(entries.size(), entries.stream().mapToLong(StreamEntry::bytes).sum());
        if (!entries.isEmpty()) {
            StreamId last = entries.get(entries.size() - 1).id();
            from = "(" + last;
            done |= last.isLast();
        }
        return entries;
    }

    @Override
    List<Element> elements(ServerReply page) {
        return entries(page).stream()
                .flatMap(entry -> entry.words().stream())
                .map(word -> new Element(0, word.bytes(), null, Obstacle.STREAM))
                .toList();
    }

    @Override
    void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs) {
        StreamChunks.walk(source, () -> entries(page(source)), digest, destination);
    }
}
