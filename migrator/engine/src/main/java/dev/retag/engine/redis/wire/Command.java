package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One command. Arguments are {@link Key}, {@code byte[]}, text or numbers; the first Key routes it. */
public final class Command {
    /** An argument that limits how late a write may run, by the clock of the node that gets it. */
    public interface Fence {
        /** Unix milliseconds on that node. Blocks while the right to write is not confirmed. */
        long deadline(ServerClocks clocks, ServerNode node);

        /** A write was sent and its reply never came, so it may still run until its deadline. */
        void inDoubt();
    }

    /** Stands in for the fence, whose deadline is known only when the command is sent. */
    private static final byte[] DEADLINE = new byte[16];

    private final @Nullable Script script;
    private byte[][] words;
    private int count;
    private long size;
    private @Nullable Fence fence;
    private int slot = -1;
    private int firstKeyAt = -1;

    public Command(@Nullable Script script, int capacity) {
        this.script = script;
        this.words = new byte[capacity][];
    }

    public static Command of(Object... arguments) {
        Command command = new Command(null, arguments.length);
        for (Object argument : arguments) {
            command.add(argument);
        }
        return command;
    }

    /** The form that is sent for every key. */
    public static Command of(byte[] verb, Key key) {
        return new Command(null, 2).add(verb).add(key);
    }

    public Command add(Object argument) {
        if (argument instanceof byte[] bytes) {
            return add(bytes);
        }
        if (argument instanceof Key key) {
            return add(key);
        }
        if (argument instanceof Fence given) {
            fence = given;
            return add(DEADLINE);
        }
        return add(argument.toString().getBytes(UTF_8));
    }

    public Command add(Key key) {
        if (slot < 0) {
            slot = key.slot();
            firstKeyAt = count;
        }
        return add(key.bytes());
    }

    public Command add(byte[] word) {
        if (count == words.length) {
            words = Arrays.copyOf(words, 2 * count + 2);
        }
        words[count++] = word;
        size += word.length;
        return this;
    }

    /** Appends another command's words, for a script that runs them. */
    public Command addAll(Command other) {
        for (int i = 0; i < other.count; i++) {
            add(other.words[i]);
        }
        return this;
    }

    /** The bytes of its arguments. */
    public long size() {
        return size;
    }

    /** The wire form, as {@code redis-cli --pipe} reads it. */
    public byte[] encode() {
        RespWriter out = new RespWriter((int) size + 16 * count + 16);
        out.array(count);
        writeWords(out, DEADLINE);
        return out.toBytes();
    }

    void writeWords(RespWriter out, byte[] deadline) {
        for (int i = 0; i < count; i++) {
            out.bulk(words[i] == DEADLINE ? deadline : words[i]);
        }
    }

    public int wordCount() {
        return count;
    }

    public byte[] word(int index) {
        return words[index];
    }

    @Nullable
    Script script() {
        return script;
    }

    @Nullable
    Fence fence() {
        return fence;
    }

    /** Slot 0 serves commands that have no key. */
    public int slot() {
        return Math.max(slot, 0);
    }

    /** The keys that a script declares, or the first key of another command. */
    public List<Key> keys() {
        if (firstKeyAt < 0) {
            return List.of();
        }
        int keys = script == null ? 1 : Integer.parseInt(new String(words[0], UTF_8));
        return Arrays.stream(words, firstKeyAt, Math.min(count, firstKeyAt + keys))
                .map(Key::of)
                .toList();
    }

    /** The name alone: arguments may be stored values. */
    @Override
    public String toString() {
        return script != null ? "script " + script : new String(words[0], UTF_8);
    }
}
