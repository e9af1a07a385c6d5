package dev.retag.engine.bigkey.shadow;

import dev.retag.cli.html.Page;
import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.Kind;
import dev.retag.engine.value.format.Slice;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A set's members. SPOP cannot be followed: nothing short of a scan tells which member it took. */
final class SetMembers implements Elements {
    private static final Value PRESENT = new Value(new byte[0]);

    private final Digest digest;

    SetMembers(Consumer<byte[]> seen) {
        digest = new Digest(0, seen);
    }

    @Override
    public String lengthCommand() {
        return "SCARD";
    }

    @Override
    public Page scan(Source live, String cursor, int count) {
        return Page.scan(live, "SSCAN", 1, cursor, count);
    }

    @Override
    public List<@Nullable Value> read(Source key, List<Key> names) {
        List<@Nullable Value> values = new ArrayList<>(names.size());
        Elements.each(key, "SMISMEMBER", names).forEach(reply -> values.add(reply.number() == 1 ? PRESENT : null));
        return values;
    }

    @Override
    public void write(ShadowKey copy, List<Repair> repairs) {
        List<byte[]> added = new ArrayList<>();
        List<byte[]> removed = new ArrayList<>();
        repairs.forEach(repair ->
                (repair.value() == null ? removed : added).add(repair.name().bytes()));
        copy.writeAll("SADD", 1, added);
        copy.writeAll("SREM", 1, removed);
    }

    @Override
    public void count(int sign, Key name, Value value) {
        digest.count(sign, () -> digest.member(Slice.of(name.bytes())));
    }

    @Override
    public Fingerprint fingerprint() {
        return digest.finish(Kind.SET);
    }

    @Override
    public void mark(MonitoredWrite write, Consumer<Key> touched) {
        switch (write.name()) {
            case "SADD", "SREM" -> write.each(2, 1, touched);
            case "SMOVE" -> write.each(3, 1, touched);
            default -> throw write.notUnderstood();
        }
    }
}
