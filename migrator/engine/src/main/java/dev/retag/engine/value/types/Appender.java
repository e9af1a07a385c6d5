package dev.retag.engine.value.types;

import dev.retag.engine.redis.wire.Command;
import org.jspecify.annotations.Nullable;

/** Gathers elements into commands such as {@code RPUSH key a b c}, bounded in number and bytes. */
final class Appender {
    private final String name;
    private final Chunks.@Nullable Destination destination;
    private @Nullable Command command;
    private int elements;
    private long bytes;

    /** With no destination it does nothing. */
    Appender(String name, Chunks.@Nullable Destination destination) {
        this.name = name;
        this.destination = destination;
    }

    /** Adds one element, which may be two words. */
    void add(byte[]... words) {
        if (destination == null) {
            return;
        }
        long size = 0;
        for (byte[] word : words) {
            size += word.length;
        }
        if (elements == PageSize.MAX_ELEMENTS || bytes + size > PageSize.BYTES) {
            flush();
        }
        if (command == null) {
            command = Command.of(name, destination.key());
        }
        for (byte[] word : words) {
            command.add(word);
        }
        elements++;
        bytes += size;
    }

    void flush() {
        if (destination != null && command != null) {
            destination.out().accept(command);
        }
        command = null;
        elements = 0;
        bytes = 0;
    }
}
