package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.ListHash;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A list. */
final class ListAdapter extends RangeAdapter {
    /** A server walks a list from its nearer end, so steps lengthen towards the middle: one element for this many. */
    private static final int DISTANCE_PER_STEP = 4096;

    private long position;
    private long length = Long.MAX_VALUE;

    ListAdapter(Key key) {
        super(key, ValueType.LIST, new PageSize());
    }

    @Override
    Command pageCommand() {
        int step = (int) Math.max(PageSize.STEP, Math.min(position, length - position) / DISTANCE_PER_STEP);
        return range("LRANGE", position, step, Command.of("LRANGE", key, position, position + asked - 1));
    }

    @Override
    List<Element> elements(ServerReply page) {
        List<Element> elements = new ArrayList<>();
        page.items().forEach(element -> elements.add(new Element(position++, element.bytes(), null, null)));
        saw(elements.size(), page.size());
        return elements;
    }

    @Override
    void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs) {
        length = length(source);
        ListHash run = new ListHash();
        do {
            List<byte[]> page =
                    elements(page(source)).stream().map(Element::bytes).toList();
            Source.expect(!page.isEmpty());
            for (byte[] element : page) {
                digest.element(Slice.of(element));
                run.append(Slice.of(element));
            }
            if (destination != null) {
                destination.writeAll("RPUSH", 1, page);
            }
        } while (position < length);
        Source.expect(position == length && length(source) == length);
        digest.endItem();
        digest.piecewise(run.finish());
    }
}
