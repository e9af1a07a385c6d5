package dev.retag.engine.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key's serialized value and its deadline. The two are read one after the other, not in one instant. */
public final class Dump {
    /** Keys that take more memory than this are read in chunks: a DUMP of one would stall its server. */
    public static final long BIG = 512 << 10;

    public static final Dump ABSENT = new Dump(null, 0, 0);

    private static final byte[] DUMP = "DUMP".getBytes(US_ASCII);
    private static final byte[] PEXPIRETIME = "PEXPIRETIME".getBytes(US_ASCII);
    private static final Script DEADLINE = Script.load(Dump.class, "deadline.lua");

    private final byte @Nullable [] payload;
    private final long deadline;
    private final long size;

    private Dump(byte @Nullable [] payload, long deadline, long size) {
        this.payload = payload;
        this.deadline = deadline;
        this.size = size;
    }

    /** Reads keys of these {@link KeyStats#sizes}, apart from the absent and the big ones, in one pipeline. */
    public static List<Dump> read(Cluster cluster, List<Key> keys, long[] sizes) {
        boolean exact = cluster.allows(Right.PEXPIRETIME);
        List<Command> commands = new ArrayList<>(2 * keys.size());
        for (int i = 0; i < keys.size(); i++) {
            if (sizes[i] > 0 && sizes[i] <= BIG) {
                commands.add(Command.of(DUMP, keys.get(i)));
                commands.add(deadlineOf(keys.get(i), exact));
            }
        }
        Iterator<Reply> replies = cluster.callAll(commands).iterator();
        List<Dump> dumps = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            if (sizes[i] == 0) {
                dumps.add(ABSENT);
            } else if (sizes[i] > BIG) {
                dumps.add(new Dump(null, 0, sizes[i]));
            } else {
                dumps.add(of(replies.next(), replies.next().number(), sizes[i]));
            }
        }
        return dumps;
    }

    private static Dump of(Reply payload, long deadline, long size) {
        if (payload.isNil() || deadline == -2) {
            return ABSENT;
        }
        // A size comes from a sample of the elements, so a key can turn out to be big after all.
        if (payload.isError("TOOLONG")) {
            return new Dump(null, 0, 64 << 20);
        }
        byte[] bytes = payload.bytes();
        return bytes.length > 2 * BIG - 1024
                ? new Dump(null, 0, bytes.length)
                : new Dump(bytes, Math.max(deadline, 0), size);
    }

    /** The command that answers with a key's deadline: -1 if it has none, -2 if it is absent. */
    public static Command deadlineOf(Cluster cluster, Key key) {
        return deadlineOf(key, cluster.allows(Right.PEXPIRETIME));
    }

    private static Command deadlineOf(Key key, boolean exact) {
        return exact ? Command.of(PEXPIRETIME, key) : DEADLINE.on(List.of(key));
    }

    public boolean isAbsent() {
        return size == 0;
    }

    /** Present, but too big to have been read. */
    public boolean isBig() {
        return size > 0 && payload == null;
    }

    /** Null if the key is absent or big. */
    public byte @Nullable [] payload() {
        return payload;
    }

    /** Unix milliseconds, or 0 for never. */
    public long deadline() {
        return deadline;
    }

    /** Bytes of memory on its server. */
    public long size() {
        return size;
    }
}
