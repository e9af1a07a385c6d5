package dev.retag.engine.job;

import dev.retag.client.names.Slots;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.switchover.HoldOptions;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The pass before a switch cannot be resumed, since its feed must be unbroken. If it had most of {@code --max-duration}
 * and still did not finish, it never will, so the wave is cut down for the next run.
 */
public final class TimeBudget {
    private final @Nullable Duration budget;
    private final Waves waves;
    private final CommandTotals totals;
    private final Progress progress;
    private final Stop stop;
    private final Clock clock;
    private final long began;

    public TimeBudget(
            @Nullable Duration budget, Waves waves, CommandTotals totals, Progress progress, Stop stop, Clock clock) {
        this.budget = budget;
        this.waves = waves;
        this.totals = totals;
        this.progress = progress;
        this.stop = stop;
        this.clock = clock;
        this.began = clock.millis();
    }

    public void runPass(Runnable pass, HoldOptions holding) {
        long passBegan = clock.millis();
        try {
            pass.run();
        } catch (RetagException e) {
            long spent = clock.millis() - began;
            if (budget != null
                    && stop.isRequested()
                    && spent >= budget.toMillis() / 2
                    && clock.millis() - passBegan >= spent / 2) {
                cutDown(waves.control().state(), holding);
            }
            throw e;
        }
    }

    private void cutDown(JobState state, HoldOptions holding) {
        if (state.has(Field.PAUSED)) {
            return;
        }
        if (holding.vouched() && state.waves() == 1) {
            totals.note("Verifying every key takes longer than --max-duration, and must be done in one go."
                    + " Raise the budget or the rate, or give --waves if the application can follow the gate.");
            return;
        }
        Progress.Snapshot pass = progress.snapshot();
        // One slow night proves little, and every wave has a cost of its own.
        long parts = Math.max(2, Math.min(4, 2 * pass.total() / Math.max(1, pass.done())));
        int left = state.waves() - state.waveNumber() + 1;
        int count = (int) Math.min(Slots.COUNT, state.waveNumber() - 1 + left * parts);
        waves.narrow(waves.control().update(new Change().set(Field.NARROWED, 1)), count);
        totals.note("The wave did not fit --max-duration, so the job now has " + count + " smaller waves.");
    }
}
