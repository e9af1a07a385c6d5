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

    /** Beside the copy itself, a key is read three times: for the decision, when built, and in its place. */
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
            // What was copied until then is the measure.
        } catch (Chunks.Inexact e) {
            return OptionalLong.empty();
        }
        long tookMs = clock.millis() - began + 1;
        return copied == 0
                ? OptionalLong.empty()
                : OptionalLong.of(COPIES_WORTH * tookMs * Math.max(length, copied) / copied);
    }

    /** In the unit of the key's length. */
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
