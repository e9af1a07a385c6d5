package dev.retag.client.protocol;

import dev.retag.client.names.SlotSet;
import org.jspecify.annotations.Nullable;

/**
 * Everything the client believes after a check-in. Immutable, and swapped whole, so an operation needs one read.
 *
 * @param terms the epoch last adopted
 * @param hold the hold seen by the last good check-in
 * @param unsettled slots that a newer epoch, not yet known to be on the replicas, holds or changes
 * @param renewedAt when the last good check-in was sent
 * @param lapses how often retag may have gone ahead without this client
 * @param beat the last check-in that was answered
 * @param good whether that check-in was a good one
 * @param fault why the gate cannot be used, if it cannot
 */
record View(
        Terms terms,
        @Nullable Hold hold,
        SlotSet unsettled,
        long renewedAt,
        long lapses,
        long beat,
        boolean good,
        @Nullable String fault) {
    static final View INITIAL = new View(Terms.UNKNOWN, null, SlotSet.NONE, 0, 0, 0, false, null);

    SlotSet held() {
        return hold == null ? SlotSet.NONE : hold.slots();
    }

    boolean mayStart(long now) {
        return fault == null && terms.epoch() >= 0 && now - renewedAt < terms.leaseNanos() / 2;
    }

    /**
     * After a good check-in. If retag could have dropped the client since the one before, and a hold or a new epoch
     * shows that it may have acted, running operations have lost their cover although the lease is fresh again.
     */
    View renewed(CheckIn checkIn, Terms next, @Nullable Hold nextHold, long now) {
        boolean droppable = now - renewedAt >= Math.min(terms.leaseNanos(), next.leaseNanos());
        boolean lapsed = droppable && (nextHold != null || next.epoch() != terms.epoch());
        return new View(
                next, nextHold, SlotSet.NONE, checkIn.sentAt(), lapses + (lapsed ? 1 : 0), checkIn.beat(), true, null);
    }

    /** After a check-in that showed an epoch which a failover could still undo. Neither name is safe until it is. */
    View awaiting(CheckIn checkIn, Terms next, @Nullable Hold nextHold) {
        SlotSet changed = next.mapping().equals(terms.mapping())
                ? next.switched().minus(terms.switched()).union(terms.switched().minus(next.switched()))
                : SlotSet.ALL;
        SlotSet closed = changed.union(held()).union(nextHold == null ? SlotSet.NONE : nextHold.slots());
        return new View(terms, hold, closed, renewedAt, lapses, checkIn.beat(), false, fault);
    }

    View faulty(CheckIn checkIn, String cause) {
        return new View(terms, hold, unsettled, renewedAt, lapses + 1, checkIn.beat(), false, cause);
    }
}
