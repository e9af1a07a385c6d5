package dev.retag.engine.reconcile;

import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;

/** What to do about one key.  */
public enum Action {
    /** The names agree: make the receipt say so. */
    RECORD,
    /** The names agree as far as can be told, or nothing is to be done. */
    KEEP,
    COPY,
    DELETE,
    /** The standby name holds a write that retag has not copied. Both names stay as they are. */
    CONFLICT,
    /** The key was written while it was being read. */
    RETRY;

    /**
     * The one decision behind the copy, its repair and the rollback.
     *
     * @param now by the standby name's clock
     * @param absenceExplained whether an absent standby name could have been evicted or cleaned up
     */
    public static Action decide(Contents live, Contents standby, Receipt receipt, long now, boolean absenceExplained) {
        if (live.equals(standby)) {
            return RECORD;
        }
        if (receipt.pairs(live, standby)) {
            return KEEP;
        }
        if (receipt.covers(standby, now)) {
            return live.isAbsent() ? DELETE : COPY;
        }
        if (standby.isAbsent()) {
            return receipt.expiredBy(now) || absenceExplained ? COPY : CONFLICT;
        }
        // An application that writes both names sets their deadlines a moment apart.
        return live.couldBecome(standby, now) ? COPY : CONFLICT;
    }
}
