package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.Destination;
import dev.retag.engine.value.types.NamedElement;
import dev.retag.engine.value.types.ScanAdapter;
import dev.retag.engine.value.types.Source;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The elements of a set, a sorted set or a hash, which their type's adapter reads and writes. */
abstract class ScannedElements implements Elements {
    final ScanAdapter adapter;
    final Consumer<byte[]> seen;
    private final ValueType type;
    private final Digest digest;

    ScannedElements(ScanAdapter adapter, ValueType type, Consumer<byte[]> seen) {
        this.adapter = adapter;
        this.type = type;
        this.seen = seen;
        this.digest = new Digest(0, seen);
    }

    @Override
    public final String lengthCommand() {
        return adapter.lengthCommand();
    }

    @Override
    public final @Nullable List<Key> scan(Source live, int count) {
        return adapter.isDone() ? null : adapter.nextNames(live, count);
    }

    @Override
    public final List<NamedElement> read(Source key, List<Key> names) {
        return adapter.read(key, names);
    }

    @Override
    public final void write(Destination copy, List<NamedElement> wanted, List<NamedElement> held) {
        adapter.write(copy, wanted);
    }

    @Override
    public void count(int sign, NamedElement member) {
        digest.count(sign, () -> adapter.addTo(digest, member));
    }

    @Override
    public Fingerprint fingerprint() {
        return digest.finish(type);
    }
}
