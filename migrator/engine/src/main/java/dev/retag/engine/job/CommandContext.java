package dev.retag.engine.job;

import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.pace.Throttle;

/** What every step of one command shares: its report so far, its throttle, its progress and its clock. */
public record CommandContext(CommandTotals totals, Throttle throttle, Progress progress, Clock clock) {
    public Pacing pacing() {
        return new Pacing(throttle, throttle.unlimited(throttle::awaitResume), progress, clock);
    }
}
