package dev.retag.engine.command;

import dev.retag.engine.RetagException;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.ProxyChecks;
import dev.retag.engine.job.Requests;
import dev.retag.engine.job.StartChecks;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.HistoryEntry;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.HoldOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code cutover}: makes the current wave's new names the live ones, or has the following runner do it. */
record CutoverCommand(
        JobControl control,
        WaveSync.Factory syncs,
        Switchover switchover,
        Requests requests,
        StartChecks checks,
        ProxyChecks proxies) {
    private static final Logger LOG = LoggerFactory.getLogger(CutoverCommand.class);

    void run(Switchover.Order order) {
        HoldOptions holding = order.holding();
        JobState state = control.state();
        if (finishIfSwitched(state, holding)) {
            return;
        }
        if (state.has(Field.PAUSED) && state.unfinishedHooks() == null) {
            throw RetagException.refused("Job " + state.job() + " is paused. Run retag resume first.");
        }
        switchover.requireWay(state, holding, 0);
        if (holding.hooks() != null) {
            requests.borrowLock();
        } else if (requests.cutover(holding)) {
            return;
        }
        if (state.phase() == Phase.NEW) {
            Transitions.require(state, Transitions.Event.CUT_OVER);
        }
        state = control.lock();
        if (finishIfSwitched(state, holding)) {
            return;
        }
        Transitions.require(state, Transitions.Event.CUT_OVER);
        switchover.requireWay(state, holding, 0);
        checks.refuseOverlap();
        checks.refuseIfRemembered();
        if (holding.writersStopped()) {
            LOG.info("No runner is following, so the writers stay stopped while every key is compared. With"
                    + " retag run --follow in sync beforehand, a cutover takes a moment");
        }
        try (WaveSync wave = syncs.open(state.wave(), Direction.CUTOVER)) {
            wave.searchReferencesFirst();
            wave.verify();
            switchWave(wave, order);
        }
    }

    /** Switches a wave that is verified. */
    void switchWave(WaveSync wave, Switchover.Order order) {
        checks.refuseOverlap();
        proxies.beforeSwitch(wave, order);
        checks.beforeSwitch(order.plan(), wave.stayingKeys());
        JobState state = control.state();
        String detail = JobState.describeWave(state.waveNumber(), state.waves()) + ", "
                + order.holding().describe();
        Change change = Transitions.next(state, Transitions.Event.CUT_OVER)
                .logging(HistoryEntry.now(order.who(), Direction.CUTOVER.toString(), detail));
        switchover.handOver(wave, order, change);
    }

    /** If the wave is switched, completes what a killed cutover may have left undone. */
    boolean finishIfSwitched(JobState state, HoldOptions holding) {
        if (state.phase() == Phase.SWITCHED || state.phase() == Phase.DONE) {
            switchover.finish(state, holding, Direction.CUTOVER);
            return true;
        }
        if (state.unfinishedHooks() == Direction.ROLLBACK) {
            throw Transitions.unfinishedHooks(Direction.ROLLBACK);
        }
        return false;
    }
}
