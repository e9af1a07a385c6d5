package dev.retag.engine.state;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.Zlib;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How many receipt hashes each slot has: enough that each stays in the server's compact encoding, and no more. It is
 * fixed when the job starts; a slot that outgrows it only costs more memory.
 */
public final class ReceiptLayout {
    /** Leaves room to grow under the 128 entries that servers keep compact by default. */
    private static final int KEYS_A_HASH = 80;

    public static final ReceiptLayout SMALLEST = forKeys(new long[Slots.COUNT]);

    private final char[] hashes;

    private ReceiptLayout(char[] hashes) {
        this.hashes = hashes;
    }

    public static ReceiptLayout forKeys(long[] keysBySlot) {
        char[] hashes = new char[Slots.COUNT];
        for (int slot = 0; slot < hashes.length; slot++) {
            hashes[slot] = (char) Math.min(Character.MAX_VALUE, 1 + keysBySlot[slot] / KEYS_A_HASH);
        }
        return new ReceiptLayout(hashes);
    }

    /** The layout that a job's receipts show. A hash that is empty is missed, which can only make receipts seem lost. */
    public static ReceiptLayout ofExisting(Cluster target, String job) {
        Pattern name = Pattern.compile("retag:\\{\\d+}:" + Pattern.quote(job) + ":(\\d{1,5})");
        char[] hashes = SMALLEST.hashes.clone();
        target.retrying(() -> {
            KeyScan.each(
                    target,
                    new KeyScan.Scope(Key.of("retag:{*}:" + job + ":*"), SlotSet.ALL),
                    keys -> keys.forEach(key -> {
                        Matcher number = name.matcher(key.toString());
                        if (number.matches()) {
                            hashes[key.slot()] =
                                    (char) Math.max(hashes[key.slot()], Integer.parseInt(number.group(1)) + 1);
                        }
                    }));
            return true;
        });
        return new ReceiptLayout(hashes);
    }

    public void store(JobStore store, JobLock lock) {
        Key key = store.key("layout");
        store.cluster().call(lock.fenced(key, Command.of("SET", key, encode())));
    }

    /** Null if it is not stored. */
    public static @Nullable ReceiptLayout read(JobStore store) {
        ServerReply stored = store.cluster().call(Command.of("GET", store.key("layout")));
        if (stored.isNil()) {
            return null;
        }
        char[] hashes = new char[Slots.COUNT];
        ByteBuffer.wrap(Zlib.inflate(stored.bytes())).asCharBuffer().get(hashes);
        return new ReceiptLayout(hashes);
    }

    byte[] encode() {
        ByteBuffer plain = ByteBuffer.allocate(2 * hashes.length);
        plain.asCharBuffer().put(hashes);
        return Zlib.deflate(plain.array());
    }

    int hashesIn(int slot) {
        return hashes[slot];
    }
}
