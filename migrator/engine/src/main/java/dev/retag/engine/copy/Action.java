package dev.retag.engine.copy;

import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import java.util.function.BooleanSupplier;

/** What to do about one key. The live name leads, and the other follows. */
public enum Action {
    /** The names agree: make the receipt say so. */
    RECORD,
    /** The names agree as far as can be told, and the receipt says why. */
    KEEP,
    COPY,
    DELETE,
    /** The follower holds a write that retag has not copied. Both names stay as they are. */
    CONFLICT;

    /**
     * The one decision behind the copy, its repair and the rollback.
     *
     * @param now by the follower's clock
     * @param absenceExplained whether an absent follower could have been evicted or cleaned up
     */
    public static Action decide(
            Contents leader, Contents follower, Receipt receipt, long now, BooleanSupplier absenceExplained) {
        if (leader.equals(follower)) {
            return RECORD;
        }
        if (receipt.pairs(leader, follower)) {
            return KEEP;
        }
        if (receipt.covers(follower, now)) {
            return leader.isAbsent() ? DELETE : COPY;
        }
        if (follower.isAbsent()) {
            return receipt.expiredBy(now) || absenceExplained.getAsBoolean() ? COPY : CONFLICT;
        }
        // An application that writes both names sets their deadlines a moment apart.
        return leader.couldBecome(follower, now) ? COPY : CONFLICT;
    }
}
