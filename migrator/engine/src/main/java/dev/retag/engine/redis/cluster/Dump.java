package dev.retag.engine.redis.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key's value and its deadline. The two are read one after the other, not in one instant. */
public final class Dump {
    /** Keys that take more memory than this are read in chunks: a DUMP of one would stall its server. */
    public static final long BIG = 512 << 10;

    public static final Dump ABSENT = new Dump(null, Form.SERIALIZED, 0, 0);

    /** From this size, compressing a string for DUMP costs its server far more than a TYPE and a GET. */
    private static final long LONG_STRING = 1 << 10;

    private static final byte[] TYPE = "TYPE".getBytes(US_ASCII);
    private static final byte[] PEXPIRETIME = "PEXPIRETIME".getBytes(US_ASCII);
    private static final Script DEADLINE = Script.load(Dump.class, "deadline.lua");

    /** What the bytes of a value are. */
    public enum Form {
        SERIALIZED("DUMP"),
        /** A string as it is. */
        PLAIN("GET");

        @SuppressWarnings("ImmutableEnumChecker") // Only ever sent.
        private final byte[] verb;

        Form(String verb) {
            this.verb = verb.getBytes(US_ASCII);
        }

        /** The command that reads a value in this form. Scripts know the form by it. */
        public byte[] verb() {
            return verb;
        }
    }

    private final byte @Nullable [] payload;
    private final Form form;
    private final long deadline;
    private final long size;

    Dump(byte @Nullable [] payload, Form form, long deadline, long size) {
        this.payload = payload;
        this.form = form;
        this.deadline = deadline;
        this.size = size;
    }

    /** Reads keys of these {@link KeyStats#sizes}, apart from the absent and the big ones. */
    public static List<Dump> read(Cluster cluster, List<Key> keys, long[] sizes) {
        return read(cluster, keys, sizes, forms(cluster, keys, sizes));
    }

    /** As {@link #read}, but always by DUMP, never by GET. */
    public static List<Dump> readSerialized(Cluster cluster, List<Key> keys, long[] sizes) {
        Form[] forms = new Form[sizes.length];
        Arrays.fill(forms, Form.SERIALIZED);
        return read(cluster, keys, sizes, forms);
    }

    /** Reads keys that were just written from these originals, and so need not be asked for their sizes and types. */
    public static List<Dump> readBack(Cluster cluster, List<Key> keys, List<Dump> originals) {
        long[] sizes = new long[keys.size()];
        Form[] forms = new Form[keys.size()];
        for (int i = 0; i < sizes.length; i++) {
            sizes[i] = originals.get(i).size;
            forms[i] = originals.get(i).form;
        }
        return read(cluster, keys, sizes, forms);
    }

    private static Form[] forms(Cluster cluster, List<Key> keys, long[] sizes) {
        List<Command> questions = new ArrayList<>();
        for (int i = 0; i < sizes.length; i++) {
            if (mayBeLongString(sizes[i])) {
                questions.add(Command.of(TYPE, keys.get(i)));
            }
        }
        Iterator<ServerReply> types = cluster.callAll(questions).iterator();
        Form[] forms = new Form[sizes.length];
        for (int i = 0; i < sizes.length; i++) {
            forms[i] = mayBeLongString(sizes[i]) && types.next().text().equals("string") ? Form.PLAIN : Form.SERIALIZED;
        }
        return forms;
    }

    private static boolean mayBeLongString(long size) {
        return size >= LONG_STRING && size <= BIG;
    }

    private static List<Dump> read(Cluster cluster, List<Key> keys, long[] sizes, Form[] forms) {
        boolean exact = cluster.allows(Right.PEXPIRETIME);
        List<Command> commands = new ArrayList<>(2 * keys.size());
        for (int i = 0; i < sizes.length; i++) {
            if (sizes[i] > 0 && sizes[i] <= BIG) {
                commands.add(Command.of(forms[i].verb, keys.get(i)));
                commands.add(deadlineOf(keys.get(i), exact));
            }
        }
        List<ServerReply> replies = cluster.callAll(commands);
        List<Dump> dumps = new ArrayList<>(keys.size());
        for (int i = 0, next = 0; i < sizes.length; i++) {
            if (sizes[i] == 0) {
                dumps.add(ABSENT);
            } else if (sizes[i] > BIG) {
                dumps.add(big(sizes[i]));
            } else {
                ServerReply value = replies.get(next++);
                long deadline = replies.get(next++).number();
                dumps.add(
                        value.isError("WRONGTYPE")
                                ? readRetyped(cluster, keys.get(i))
                                : of(value, forms[i], deadline, sizes[i]));
            }
        }
        return dumps;
    }

    /** Reads a key again whose type has changed between TYPE and GET. */
    private static Dump readRetyped(Cluster cluster, Key key) {
        List<Key> keys = List.of(key);
        return read(cluster, keys, KeyStats.sizes(cluster, keys), new Form[] {Form.SERIALIZED})
                .get(0);
    }

    private static Dump of(ServerReply payload, Form form, long deadline, long size) {
        if (payload.isNil() || deadline == -2) {
            return ABSENT;
        }
        // A size comes from a sample of the elements, so a key can turn out to be big after all.
        if (payload.isError("TOOLONG")) {
            return big(64 << 20);
        }
        byte[] bytes = payload.bytes();
        return bytes.length > 2 * BIG - 1024 ? big(bytes.length) : new Dump(bytes, form, Math.max(deadline, 0), size);
    }

    private static Dump big(long size) {
        return new Dump(null, Form.SERIALIZED, 0, size);
    }

    /** The command that answers with a key's deadline: -1 if it has none, -2 if it is absent. */
    public static Command deadlineOf(Cluster cluster, Key key) {
        return deadlineOf(key, cluster.allows(Right.PEXPIRETIME));
    }

    private static Command deadlineOf(Key key, boolean exact) {
        return exact ? Command.of(PEXPIRETIME, key) : DEADLINE.on(List.of(key));
    }

    /** The command that makes a key hold this value and deadline, whatever it holds now. */
    public Command writeTo(Key key) {
        byte[] value = Objects.requireNonNull(payload);
        if (form == Form.SERIALIZED) {
            return Command.of("RESTORE", key, deadline, value, "REPLACE", "ABSTTL");
        }
        return deadline == 0 ? Command.of("SET", key, value) : Command.of("SET", key, value, "PXAT", deadline);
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

    public Form form() {
        return form;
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
