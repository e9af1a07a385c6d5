package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.Deletion;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.LateNames;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.sync.Sync;
import org.jspecify.annotations.Nullable;

/** {@code cleanup}: deletes the old names of the switched wave, and those that have appeared since a job was done. */
record CleanupCommand(JobControl control, Deletion deletion, Namespace oldNames, CommandTotals totals) {
    void run() {
        if (isDue(control.state()) && isDue(control.lock())) {
            after(null);
        }
    }

    /** @param switched the sync that has just switched the wave, if any */
    void after(@Nullable Sync switched) {
        JobState state = control.state();
        if (!new GateStore(control.store()).makeDurable().equals(state.switched())) {
            throw RetagException.unfinished("A failover undid the switch, and nothing was deleted. Run cutover again.");
        }
        if (!state.has(Field.SWITCHED_AT)) {
            state = control.update(new Change().set(Field.SWITCHED_AT, state.now()));
        }
        if (state.stage() == Stage.SWITCHED && mayHaveLostOldNames(state)) {
            state = control.advance(Transitions.Event.BEGIN_CLEANUP);
        }
        control.mark(SwitchMark.of(state));
        SlotSet cleaned = state.cleaned().union(state.wave());
        boolean last = cleaned.equals(SlotSet.ALL);
        // The last wave also looks at the earlier ones, for late writes and for what an unfinished rollback restored.
        if (!deletion.run(
                oldNames.other(), last ? SlotSet.ALL : state.wave(), Transitions.Event.BEGIN_CLEANUP, switched)) {
            return;
        }
        state = control.state();
        Change change = last
                ? Transitions.next(state, Transitions.Event.FINISH_JOB).set(Field.WAVES, state.waveNumber())
                : Transitions.next(state, Transitions.Event.FINISH_WAVE)
                        .set(Field.WAVE_NUMBER, state.waveNumber() + 1)
                        .withoutCheckpoints(state);
        control.update(change.set(Field.CLEANED, cleaned)
                .logging(control.entry("cleanup", JobState.describeWave(state.waveNumber(), state.waves()))));
        control.held().awaitReplicas();
    }

    /**
     * Whether an old name can be missing although the application did not delete it: the job's state has forgotten a
     * cleanup that began, or the source has lost its data since the switch.
     */
    private boolean mayHaveLostOldNames(JobState state) {
        SwitchMark mark = deletion.stores().marks().newest();
        return mark == null
                || mark.deleted()
                || !state.wave().minus(mark.most()).isEmpty();
    }

    private boolean isDue(JobState state) {
        if (state.stage() == Stage.BETWEEN_WAVES
                || (state.stage() == Stage.DONE && LateNames.find(oldNames).isEmpty())) {
            totals.note("Every switched wave was cleaned up already.");
            return false;
        }
        Transitions.require(state, Transitions.Event.BEGIN_CLEANUP);
        return true;
    }
}
