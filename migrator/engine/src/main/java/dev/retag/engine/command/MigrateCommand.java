package dev.retag.engine.command;

import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.TimeBudget;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;

/** {@code migrate}: copy, cutover and cleanup for each wave, from wherever the job stands. */
record MigrateCommand(
        JobControl control,
        RunCommand copying,
        CutoverCommand cutover,
        CleanupCommand cleanup,
        TimeBudget budget,
        CommandTotals totals) {

    void run(Switchover.Order order, int waves) {
        JobState state = control.state();
        if (state.stage() == Stage.DONE) {
            totals.note("The job was done already.");
        }
        // A job whose waves were cut down to fit its time budget has more of them than the command line says.
        int asked = state.has(Field.NARROWED) && waves <= state.waves() ? 0 : waves;
        while (state.stage() != Stage.DONE && !totals.hasConflicts()) {
            Transitions.require(state, Transitions.Event.MIGRATE);
            if (cutover.finishIfSwitched(state, order.holding())) {
                cleanup.run();
            } else {
                cutover.switchover().requireWay(state, order.holding(), asked);
                copying.copyThen(asked, RunCommand.Then.VERIFY, wave -> switchAndCleanUp(wave, order));
            }
            state = control.state();
        }
    }

    private void switchAndCleanUp(WaveSync wave, Switchover.Order order) {
        wave.searchReferencesFirst();
        if (wave.sync().isVerified()) {
            wave.verify();
        } else {
            budget.runPass(wave::verify, order.holding());
        }
        // Another command may have come between this one's first read of the state and its lock.
        Transitions.require(control.state(), Transitions.Event.MIGRATE);
        cutover.switchWave(wave, order);
        cleanup.after(wave.sync());
    }
}
