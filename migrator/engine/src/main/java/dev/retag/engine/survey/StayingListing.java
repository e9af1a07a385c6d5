package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the source tags that do not move, and perhaps others, as one SCAN listed them.
 *
 * @param keys null if they were too many to keep
 */
public record StayingListing(@Nullable List<Key> keys, long listedAtMs) {
    private static final long STALE_MS = 60_000;

    /** The keys, or null if the application has had long enough to create others behind the SCAN cursor. */
    @Nullable
    public List<Key> unlessStale(long nowMs, boolean writersStopped) {
        return writersStopped || nowMs - listedAtMs < STALE_MS ? keys : null;
    }
}
