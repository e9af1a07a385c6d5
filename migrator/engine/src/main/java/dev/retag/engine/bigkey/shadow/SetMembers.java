package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.SetAdapter;
import java.util.function.Consumer;

/** A set's members. SPOP cannot be followed: nothing short of a scan tells which member it took. */
final class SetMembers extends ScannedElements {
    SetMembers(Key key, Consumer<byte[]> seen) {
        super(new SetAdapter(key), ValueType.SET, seen);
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
