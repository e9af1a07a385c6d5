package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import dev.retag.engine.state.Contents;
import org.jspecify.annotations.Nullable;

/**
 * How one key was settled.
 *
 * @param leader what the live name held; absent where it was not read
 * @param bytes the larger name's memory, for a key that is {@link Result#BIG}
 * @param reference an old name that the leader's value holds
 */
public record Outcome(
        Pair pair,
        Result result,
        Contents leader,
        long bytes,
        @Nullable Key reference) {
    public enum Result {
        /** The names agreed. */
        EQUAL,
        /** The leader had been written or deleted, and the follower now has that too. */
        WRITTEN,
        /** The follower was brought in line, though nobody had written the leader: an expiry or an eviction. */
        TIDIED,
        CONFLICT,
        /** Not looked at: it takes {@link Reconciler#settleBig}. */
        BIG,
        /** It kept changing, and must be settled again. */
        CHANGING
    }

    public boolean isStream() {
        return leader.value() != null && leader.value().isStream();
    }

    public boolean isOpaque() {
        return leader.value() != null && leader.value().isOpaque();
    }

    Outcome as(Result other) {
        return new Outcome(pair, other, leader, bytes, reference);
    }
}
