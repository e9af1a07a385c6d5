package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.PageSize;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.List;

/** One entry of a stream. Its fields and values are held as {@link Key} only to compare by content. */
record StreamEntry(StreamId id, List<Key> words) {
    static List<StreamEntry> parse(List<Reply> range) {
        List<StreamEntry> entries = new ArrayList<>(range.size());
        for (Reply entry : range) {
            entries.add(new StreamEntry(
                    StreamId.parse(entry.items().get(0).text()),
                    entry.items().get(1).items().stream()
                            .map(word -> Key.of(word.bytes()))
                            .toList()));
        }
        return entries;
    }

    /** Both bounds are as XRANGE takes them. */
    static List<StreamEntry> range(Source stream, Object from, Object to, int count) {
        return parse(stream.ask("XRANGE", from, to, "COUNT", count).items());
    }

    long bytes() {
        return words.stream().mapToLong(word -> word.length() + PageSize.STEP).sum();
    }
}
