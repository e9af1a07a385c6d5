package dev.retag.engine.redis.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.Arrays;

/** The names of retag's own keys. */
public final class OwnKeys {
    private static final byte[] PREFIX = "retag:".getBytes(US_ASCII);

    private OwnKeys() {}

    public static boolean isOwn(Key key) {
        return key.length() >= PREFIX.length && Arrays.equals(key.bytes(), 0, PREFIX.length, PREFIX, 0, PREFIX.length);
    }

    /** A name in the same slot as the job's gate. */
    public static Key ofJob(String job, String name) {
        return Key.of("retag:{" + job + "}:" + name);
    }

    /** A name in this slot. */
    public static Key inSlot(int slot, String name) {
        return Key.of("retag:{" + Slots.tagOf(slot) + "}:" + name);
    }

    /** A name on this node. */
    public static Key on(ClusterTopology topology, ServerNode node, String name) {
        int slot = topology.slotsOf(node).stream()
                .findFirst()
                .orElseThrow(() -> TransientFault.change(node + " no longer serves any slot"));
        return inSlot(slot, name);
    }
}
