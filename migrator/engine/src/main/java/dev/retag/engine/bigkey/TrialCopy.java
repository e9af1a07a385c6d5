package dev.retag.engine.bigkey;

import dev.retag.engine.Clock;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Destination;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;

/** Times the beginning of a big key's copy, and works out the whole from it. The key may be written meanwhile. */
final class TrialCopy {
    private static final long LONGEST_MS = 400;

    /**
     * The whole job of a big key costs about this many copies: it is also read to decide, once built, and once in
     * place.
     */
    private static final int COPIES_WORTH = 3;

    private static final class TimeIsUp extends RuntimeException {}

    private final Clock clock;
    private long copied;

    TrialCopy(Clock clock) {
        this.clock = clock;
    }

    OptionalLong run(ChunkedKey live, TemporaryKey temporary) {
        long length = live.length();
        Destination destination = temporary.destination(temporary.node());
        long began = clock.millis();
        try {
            live.copy(new Destination(destination.db(), destination.key(), command -> {
                destination.out().accept(command);
                copied += elementsOf(command);
                if (copied > 1 && clock.millis() - began > LONGEST_MS) {
                    throw new TimeIsUp();
                }
            }));
        } catch (TimeIsUp | Chunks.Changed e) {
            // The estimate rests on the part that was copied until then.
        } catch (Chunks.Inexact e) {
            return OptionalLong.empty();
        }
        long tookMs = clock.millis() - began + 1;
        return copied == 0
                ? OptionalLong.empty()
                : OptionalLong.of(COPIES_WORTH * tookMs * Math.max(length, copied) / copied);
    }

    /** How many elements a command adds, or for a string how many bytes. */
    private static long elementsOf(Command command) {
        return switch (new String(command.word(0), StandardCharsets.US_ASCII)) {
            case "RPUSH", "SADD" -> command.wordCount() - 2;
            case "ZADD", "HSET" -> command.wordCount() / 2 - 1;
            case "SETRANGE", "SET" -> command.word(command.wordCount() - 1).length;
            case "XADD" -> 1;
            default -> 0;
        };
    }
}
