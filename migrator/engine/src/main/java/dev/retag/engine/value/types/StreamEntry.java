package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import java.util.ArrayList;
import java.util.List;

/** One entry of a stream. Its fields and values are held as {@link Key} only to compare by content. */
public record StreamEntry(StreamId id, List<Key> words) {
    /** A short-lived placeholder for a deleted entry that is still pending, because XCLAIM needs the entry to exist. */
    public static StreamEntry standIn(StreamId id) {
        return new StreamEntry(id, List.of(Key.of(""), Key.of("")));
    }

    public static List<StreamEntry> parse(List<ServerReply> range) {
        List<StreamEntry> entries = new ArrayList<>(range.size());
        for (ServerReply entry : range) {
            entries.add(new StreamEntry(
                    StreamId.parse(entry.items().get(0).text()),
                    entry.items().get(1).items().stream()
                            .map(word -> Key.of(word.bytes()))
                            .toList()));
        }
        return entries;
    }

    /** Both bounds are as XRANGE takes them. */
    public static List<StreamEntry> range(Source stream, Object from, Object to, int count) {
        return parse(stream.ask("XRANGE", from, to, "COUNT", count).items());
    }

    public void addTo(StreamDigest digest) {
        digest.entry(id, words.stream().map(word -> Slice.of(word.bytes())).toList());
    }

    long bytes() {
        return words.stream()
                .mapToLong(word -> word.length() + PageSize.WORD_OVERHEAD)
                .sum();
    }
}
