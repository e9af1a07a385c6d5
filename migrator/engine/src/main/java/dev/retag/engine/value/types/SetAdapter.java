package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.format.ValueType;
import java.util.List;

/** A set. */
public final class SetAdapter extends ScanAdapter {
    public SetAdapter(Key key) {
        super(key, ValueType.SET, "SSCAN");
    }

    @Override
    public List<NamedElement> read(Source source, List<Key> names) {
        return readEach(source, "SMISMEMBER", names, reply -> reply.number() == 1);
    }

    @Override
    public void write(Destination to, List<NamedElement> members) {
        writeEach(to, members, "SADD", "SREM", member -> List.of(member.name().bytes()));
    }

    @Override
    public void addTo(Digest digest, NamedElement member) {
        digest.member(Slice.of(member.name().bytes()));
    }
}
