package dev.retag.engine.reconcile;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.state.Receipt;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the standby name: the old one in a cleanup, the copy in an abort. It goes only while it holds what its
 * receipt records, or what the live name holds.
 *
 * @param intact the target slots in which retag has deleted no standby name without its receipt. A name that is missing
 *     there, and has neither expired nor been evicted, was deleted by the application, which is a conflict
 */
public record Delete(Names names, SlotSet intact) implements Policy {
    /** Which names go. */
    public enum Names {
        OLD,
        COPIES,

        /** The application writes both names, so a new name without a receipt is its own. */
        COPIES_WITH_RECEIPTS
    }

    @Override
    public Action decide(StoredKey key) {
        NameReading standby = key.standby();
        Receipt receipt = key.receipt();
        if (standby.is(NameReading.State.UNSTEADY)) {
            return Action.RETRY;
        }
        if (copies() && (receipt.adopted() || (receipt.isNone() && names == Names.COPIES_WITH_RECEIPTS))) {
            return Action.KEEP;
        }
        if (standby.isAbsent()) {
            return wasDeletedLate(key) ? Action.CONFLICT : Action.KEEP;
        }
        boolean held = receipt.covers(standby.contents(), standby.at())
                || standby.contents().couldBecome(key.live().contents(), standby.at());
        return held ? Action.DELETE : Action.CONFLICT;
    }

    private boolean wasDeletedLate(StoredKey key) {
        NameReading live = key.live();
        boolean liveIsGoneToo =
                live.isAbsent() && !live.is(NameReading.State.ASSUMED) && !live.is(NameReading.State.UNSTEADY);
        return intact.contains(key.pair().newName().slot()) && !liveIsGoneToo && !key.isStandbyAbsenceExplained();
    }

    /** Whether the standby names are the new ones. */
    public boolean copies() {
        return names != Names.OLD;
    }

    /** This policy for keys that retag may have deleted already, so that an absent name is no conflict. */
    public Delete underWay() {
        return new Delete(names, SlotSet.NONE);
    }

    @Override
    public Look firstLook() {
        return Look.STANDBY;
    }

    /** A copy's receipt goes with it. An old name's stays until all are gone, so that a rollback is still exact. */
    @Override
    public @Nullable Receipt receipt(StoredKey key) {
        return copies() ? key.receipt() : null;
    }

    /** This policy as a dry run: it finds the conflicts and deletes nothing. */
    public Policy onlyLooking() {
        return new Policy() {
            @Override
            public Action decide(StoredKey key) {
                Action action = Delete.this.decide(key);
                return action == Action.DELETE ? Action.KEEP : action;
            }

            @Override
            public Look firstLook() {
                return Look.STANDBY;
            }
        };
    }
}
