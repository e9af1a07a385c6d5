package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Requests;
import dev.retag.engine.job.Rewriting;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;

/** {@code rollback}: makes the old names live again, copying back those that were cleaned up. */
record RollbackCommand(
        JobControl control,
        WaveSync.Factory syncs,
        Switchover switchover,
        Requests requests,
        Rewriting rewriting,
        RewriteCommand rewrite) {
    /** Rolls back every switched slot, or only those of the wave that has not been cleaned up yet. */
    void run(Switchover.Order order, boolean lastWaveOnly) {
        JobState state = control.state();
        if (state.unfinishedHooks() != null || !state.switched().isEmpty()) {
            requests.borrowLock();
            state = control.lock();
        }
        SlotSet slots = lastWaveOnly ? state.switched().minus(state.cleaned()) : state.switched();
        if (slots.isEmpty() && (state.phase() == Phase.SYNCED || state.stage() == Stage.REWRITING_BACK)) {
            switchover.finish(state, order.holding(), Direction.ROLLBACK);
            if (order.plan().rewrites() && order.holding().writersStopped() && !state.isRewriting()) {
                requests.borrowLock();
                rewrite.back(order.holding());
            }
            return;
        }
        if (slots.isEmpty()) {
            throw RetagException.refused(
                    state.switched().isEmpty()
                            ? "Job " + state.job() + " has switched nothing, so there is nothing to roll back."
                            : "No wave is switched and not yet cleaned up. Leave out --last-wave to roll back the finished waves.");
        }
        switchover.requireWayToHold(state, order.holding(), 0);
        rewriting.beforeRollback(slots, order.holding());
        if (state.phase() == Phase.DONE) {
            state = control.advance(Transitions.Event.REOPEN);
        }
        SlotSet cleaned = state.cleaned().minus(slots);
        Change change = Transitions.next(state, Transitions.Event.ROLL_BACK)
                .set(Field.WAVE, slots)
                .set(Field.CLEANED, cleaned)
                .set(Field.WAVE_NUMBER, cleaned.isEmpty() ? 1 : state.waveNumber())
                .logging(control.entry(
                        Direction.ROLLBACK.toString(),
                        slots.size() + " slots, " + order.holding().describe()));
        try (WaveSync wave = syncs.open(slots, Direction.ROLLBACK)) {
            wave.verify();
            switchover.handOver(wave, order, change);
        }
    }
}
