package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.Deletion;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.KeyStores;
import dev.retag.engine.job.Rewriting;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;
import java.util.Optional;

/** {@code abort}: deletes the copies of a job that has switched nothing. The gate stays. */
record AbortCommand(
        JobControl control,
        Deletion deletion,
        KeyStores stores,
        OtherJobs otherJobs,
        Rewriting rewriting,
        CommandTotals totals) {
    void run() {
        if (!isDue(control.state()) || !isDue(control.lock())) {
            return;
        }
        SlotSet started = control.known().started();
        Optional<OtherJobs.Rival> rival = otherJobs.overlapping().stream()
                .filter(OtherJobs.Rival::switched)
                .findFirst();
        if (rival.isPresent()) {
            control.update(Transitions.next(control.known(), Transitions.Event.BEGIN_ABORT)
                    .withoutCheckpoints(control.known()));
            stores.receipts().deleteAll(control.held(), started);
            totals.note("The copies were left, because job " + rival.get().job()
                    + " has switched to some of the same names.");
        } else {
            // An abort that has begun has deleted some of the copies already.
            if (control.known().stage() != Stage.ABORTING) {
                rewriting.refuseDangling(started, "Nothing was deleted");
            }
            if (!deletion.run(stores.oldNames(), started, Transitions.Event.BEGIN_ABORT, null)) {
                return;
            }
        }
        control.removeMarks();
        JobState state = control.state();
        control.update(Transitions.next(state, Transitions.Event.FINISH_ABORT).logging(control.entry("abort", "")));
        control.store().unmark(stores.newNames().cluster(), state.text(Field.ID));
    }

    private boolean isDue(JobState state) {
        if (state.unfinishedHooks() == null && !state.switched().isEmpty()) {
            throw RetagException.refused("Job " + state.job()
                    + " has live new names, which an abort would delete. Run retag rollback first.");
        }
        if (state.stage() == Stage.NEW) {
            totals.note("The job has no copies to delete.");
            return false;
        }
        Transitions.require(state, Transitions.Event.BEGIN_ABORT);
        return true;
    }
}
