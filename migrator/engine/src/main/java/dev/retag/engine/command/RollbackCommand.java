package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.job.Deletion;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Requests;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.survey.WayBack;
import java.util.List;

/** {@code rollback}: makes the old names live again, copying back those that were cleaned up. */
record RollbackCommand(
        JobControl control,
        WaveSync.Factory syncs,
        Switchover switchover,
        Requests requests,
        RewriteCommand rewrite,
        Deletion deletion) {
    /**
     * Rolls back every switched slot, or only those of the wave that has not been cleaned up yet.
     *
     * @param waves if above 1, it goes in so many steps, and deletes the new names of each
     */
    void run(Switchover.Order order, Job.RollbackScope scope, int waves) {
        JobState state = control.state();
        if (state.unfinishedHooks() != null || !state.switched().isEmpty()) {
            requests.borrowLock();
            state = control.lock();
        }
        SlotSet slots =
                scope == Job.RollbackScope.LAST_WAVE ? state.switched().minus(state.cleaned()) : state.switched();
        if (slots.isEmpty() && (state.phase() == Phase.SYNCED || state.stage() == Stage.REWRITING_BACK)) {
            switchover.finish(state, order.holding(), Direction.ROLLBACK);
            if (order.plan().rewrites() && order.holding().writersStopped() && !state.isRewriting()) {
                requests.borrowLock();
                rewrite.back(order.holding());
            }
            if (waves > 1 && state.stage() == Stage.ROLLED_BACK) {
                free(control.lock().wave());
            }
            return;
        }
        if (slots.isEmpty()) {
            throw RetagException.refused(
                    state.switched().isEmpty()
                            ? "Job " + state.job() + " has switched nothing, so there is nothing to roll back."
                            : "No wave is switched and not yet cleaned up. Leave out --last-wave to roll back the finished waves.");
        }
        switchover.requireWayToHold(state, order.holding(), waves);
        if (waves > 1 && rewrite.rewriting().isDue(Direction.ROLLBACK, SlotSet.NONE, order.holding())) {
            throw RetagException.usage(
                    "Stored names are rewritten all at once, so this job cannot go back in waves. Leave out --waves.");
        }
        if (waves > 1) {
            inWaves(order, slots, waves);
            return;
        }
        if (!WayBack.fitsAnyway(deletion.stores().oldNames())) {
            refuseUnlessItFits(measure(slots), 1);
        }
        rewrite.rewriting().beforeRollback(slots, order.holding());
        switchBack(order, slots, change(order, slots));
    }

    private void inWaves(Switchover.Order order, SlotSet slots, int count) {
        // A killed command may have left the new names of its last wave.
        if (control.state().stage() == Stage.ROLLED_BACK
                && !free(control.known().wave())) {
            return;
        }
        WayBack way = measure(slots);
        refuseUnlessItFits(way, count);
        rewrite.rewriting().beforeRollback(slots, order.holding());
        List<SlotSet> waves = way.waves(count);
        for (int i = 0; i < waves.size(); i++) {
            SlotSet wave = waves.get(i);
            Change change = change(order, wave);
            JobState state = control.known();
            // To a later cutover, all that has gone back is one wave, which comes after those that are still switched.
            SlotSet back = state.stage() == Stage.ROLLED_BACK ? state.wave().union(wave) : wave;
            int number = waves.size() - i;
            change.set(Field.WAVE, back)
                    .set(Field.WAVE_NUMBER, number)
                    .set(Field.WAVES, state.switched().union(back).equals(SlotSet.ALL) ? number : number + 1);
            switchBack(order, wave, change);
            if (!free(wave)) {
                return;
            }
        }
    }

    /** Slots that are not cleaned up go back together: no later wave could tell them from slots that were never switched. */
    private WayBack measure(SlotSet slots) {
        return WayBack.measure(
                deletion.stores().newNames(),
                slots,
                slots.minus(control.known().cleaned()),
                deletion.context().throttle(),
                deletion.context().progress());
    }

    private void refuseUnlessItFits(WayBack way, int waves) {
        way.shortage(waves).ifPresent(shortage -> {
            int enough = way.wavesThatFit();
            boolean uncleaned =
                    !control.known().switched().minus(control.known().cleaned()).isEmpty();
            throw RetagException.refused("Nothing was rolled back, because " + shortage + ". "
                    + (enough > 0
                            ? "Pass --waves " + enough + ": each wave frees its new names before the next is copied."
                            : uncleaned
                                    ? "Raise maxmemory there, or finish retag cleanup and then roll back with --waves."
                                    : "No number of --waves fits, so raise maxmemory there."));
        });
    }

    private Change change(Switchover.Order order, SlotSet slots) {
        JobState state =
                control.state().phase() == Phase.DONE ? control.advance(Transitions.Event.REOPEN) : control.known();
        SlotSet cleaned = state.cleaned().minus(slots);
        return Transitions.next(state, Transitions.Event.ROLL_BACK)
                .set(Field.WAVE, slots)
                .set(Field.CLEANED, cleaned)
                .set(Field.WAVE_NUMBER, cleaned.isEmpty() ? 1 : state.waveNumber())
                .logging(control.entry(
                        Direction.ROLLBACK.toString(),
                        slots.size() + " slots, " + order.holding().describe()));
    }

    private void switchBack(Switchover.Order order, SlotSet slots, Change change) {
        try (WaveSync wave = syncs.open(slots, Direction.ROLLBACK)) {
            wave.verify();
            switchover.handOver(wave, order, change);
        }
    }

    /** Deletes the new names of slots that have gone back. False if there are conflicts. */
    private boolean free(SlotSet slots) {
        return deletion.run(
                deletion.stores().oldNames(),
                slots.minus(control.known().switched()),
                Transitions.Event.FREE_COPIES,
                null);
    }
}
