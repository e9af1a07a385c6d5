package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.Obstacle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A module's value, whose one page is its DUMP. */
final class OpaqueAdapter extends ValueAdapter {
    OpaqueAdapter(Key key) {
        super(key, ValueType.OPAQUE, new PageSize());
    }

    @Override
    Command pageCommand() {
        return Command.of("DUMP", key);
    }

    @Override
    List<Element> elements(ServerReply page) {
        List<Element> strings = new ArrayList<>();
        var unused =
                Fingerprint.of(page.bytes(), 0, bytes -> strings.add(new Element(0, bytes, null, Obstacle.OPAQUE)));
        done = true;
        return strings;
    }

    @Override
    void copy(Source source, Digest digest, @Nullable Destination destination, long nowMs) {
        throw new Chunks.Inexact("its type, " + source.ask("TYPE").text() + ", can only be read whole");
    }
}
