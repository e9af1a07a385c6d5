package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import java.util.List;
import java.util.function.Consumer;

/**
 * Where a copy goes.
 *
 * @param db the cluster that will hold it, which is only asked what it can do
 * @param out takes the commands to run there, in order. Each names only {@code key} and has under 4,000 words. All are
 *     plain commands but {@code JOIN key}, which must replace a list by the string that its elements make
 * @param maxWords and {@code maxBytes} bound a command that adds many elements, unless one element is larger
 */
public record Destination(Commands db, Key key, Consumer<Command> out, int maxWords, int maxBytes) {
    /** What Lua's unpack can take. */
    public static final int MAX_SCRIPT_WORDS = 3990;

    public Destination(Commands db, Key key, Consumer<Command> out) {
        this(db, key, out, 2 * PageSize.MAX_ELEMENTS, PageSize.BYTES);
    }

    /** Gives out one command. A list among the words stands for its items. */
    public void write(Object... words) {
        Command command = new Command(null, words.length);
        for (Object word : words) {
            if (word instanceof List<?> items) {
                items.forEach(command::add);
            } else {
                command.add(word);
            }
        }
        out.accept(command);
    }

    /** Gives out {@code verb key arguments} in as many commands as it takes. An element has {@code width} arguments. */
    public void writeAll(String verb, int width, List<byte[]> arguments) {
        for (int from = 0, to = 0; from < arguments.size(); from = to) {
            for (int bytes = 0; to < arguments.size() && to - from < maxWords && bytes < maxBytes; to += width) {
                for (byte[] argument : arguments.subList(to, to + width)) {
                    bytes += argument.length;
                }
            }
            write(verb, key, arguments.subList(from, to));
        }
    }
}
