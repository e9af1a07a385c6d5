package dev.retag.engine.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One command. Arguments are {@link Key}, {@code byte[]}, text or numbers; the first Key routes it. */
public final class Command {
    /** An argument that limits how late a write may run, by the clock of the node that gets it. */
    public interface Fence {
        /** Unix milliseconds on that node. Blocks while the right to write is not confirmed. */
        long deadline(Cluster cluster, Node node);

        /** A write was sent and its reply never came, so it may still run until its deadline. */
        void inDoubt();
    }

    private final List<Object> arguments;
    private final @Nullable Script script;
    private @Nullable Fence fence;
    private int slot = -1;

    Command(@Nullable Script script, int capacity) {
        this.script = script;
        this.arguments = new ArrayList<>(capacity);
    }

    public static Command of(Object... arguments) {
        Command command = new Command(null, arguments.length);
        for (Object argument : arguments) {
            command.add(argument);
        }
        return command;
    }

    public Command add(Object argument) {
        if (argument instanceof Key key) {
            if (slot < 0) {
                slot = key.slot();
            }
            arguments.add(key.bytes());
        } else if (argument instanceof byte[]) {
            arguments.add(argument);
        } else if (argument instanceof Fence given) {
            fence = given;
            arguments.add(given);
        } else {
            arguments.add(argument.toString().getBytes(UTF_8));
        }
        return this;
    }

    /** Appends another command's words, for a script that runs them. */
    public Command addAll(Command other) {
        arguments.addAll(other.arguments);
        return this;
    }

    /** The bytes of its arguments. */
    public long size() {
        long size = 0;
        for (Object argument : arguments) {
            size += argument instanceof byte[] bytes ? bytes.length : 16;
        }
        return size;
    }

    /** The wire form, as {@code redis-cli --pipe} reads it. */
    public byte[] encode() {
        RespWriter out = new RespWriter((int) size() + 16 * arguments.size() + 16);
        out.array(arguments.size());
        arguments.forEach(argument -> out.bulk((byte[]) argument));
        return out.toBytes();
    }

    List<Object> arguments() {
        return arguments;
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
    int slot() {
        return Math.max(slot, 0);
    }

    /** The name alone: arguments may be stored values. */
    @Override
    public String toString() {
        return script != null ? "script " + script : new String((byte[]) arguments.get(0), UTF_8);
    }
}
