package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.reconcile.Delete;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.LastCopy;
import dev.retag.engine.sync.Sweep;
import dev.retag.engine.sync.Sync;
import org.jspecify.annotations.Nullable;

/** What {@code cleanup} and {@code abort} share: deleting one side's names, and then the receipts. */
public record Deletion(JobControl control, KeyStores stores, Plan plan, CommandContext context) {
    /**
     * False if there are conflicts; the receipts then stay too.
     *
     * @param begin the event that comes before the first delete
     * @param switched the sync that has just switched some of these keys, if any
     */
    public boolean run(Namespace survivors, SlotSet slots, Transitions.Event begin, @Nullable Sync switched) {
        KeyRange keys = stores.range(survivors, slots);

        LastCopy lastCopy = new LastCopy(survivors, slots, plan.accepts(FindingCode.WEAK_TARGET));
        Runnable confirmSafe = () -> {
            JobState state = control.state();
            Transitions.require(state, begin);
            // Old names that were never switched away from are as safe as they were before the job.
            if (state.has(Field.SWITCHED_AT)) {
                lastCopy.confirmSafe(state.ageMs(Field.SWITCHED_AT));
            } else {
                lastCopy.confirmReplicated();
            }
        };
        Runnable beforeDeleting = () -> {
            JobState state = control.state();
            Change change = Transitions.next(state, begin);
            control.update(survivors.isNew() ? change : change.withoutCheckpoints(state));
            control.held().awaitReplicas();
        };
        KeyStore store =
                stores.writing(keys.standby(), SwitchMark.of(control.known()).withDeletes(), null, StandbyUse.IDLE);
        long before = context.totals().deleted.get();
        BoundedKeySet found = new Sweep(
                        keys, store, () -> policy(survivors), context.pacing(), context.totals().deleted::addAndGet)
                .run(confirmSafe, beforeDeleting, switched);
        context.totals().conflicts(Conflicts.describe(survivors, found));
        control.held().update(new Change().set(Field.CONFLICTS, found.count()));
        if (found.count() == 0) {
            stores.receipts().deleteAll(control.held(), slots);
        } else if (context.totals().deleted.get() == before) {
            context.totals()
                    .note("Nothing was deleted, because something has written under the "
                            + (survivors.isNew() ? "old" : "new") + " names.");
        }
        return found.count() == 0;
    }

    private Delete policy(Namespace survivors) {
        JobState state = control.state();
        // Copies that were never live are no application's to delete.
        SlotSet intact = state.has(Field.CLEANING) || !(survivors.isNew() || state.has(Field.SWITCHED_AT))
                ? SlotSet.NONE
                : state.wave();
        Delete.Names copies =
                plan.accepts(FindingCode.TARGET_EXISTS) ? Delete.Names.COPIES_WITH_RECEIPTS : Delete.Names.COPIES;
        return new Delete(survivors.isNew() ? Delete.Names.OLD : copies, intact);
    }
}
