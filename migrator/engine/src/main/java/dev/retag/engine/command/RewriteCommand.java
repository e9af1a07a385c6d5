package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Rewriting;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.HookWriters;
import dev.retag.engine.switchover.Writers;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** {@code rewrite}: makes the values of a job hold the names that are live already. */
record RewriteCommand(
        JobControl control, Rewriting rewriting, Switchover switchover, CommandTotals totals, Clock clock) {
    void run(HoldOptions holding) {
        require(control.state(), holding);
        JobState state = control.lock();
        require(state, holding);
        // The commit that made the new names live must not be undone beneath the values.
        if (!new GateStore(control.store()).makeDurable().equals(SlotSet.ALL)) {
            throw RetagException.unfinished("A failover undid the switch, and nothing was changed. Run cutover again.");
        }
        rewrite(state, holding, Direction.REWRITE);
    }

    /** For a rollback that finds the old names live already, with the writers stopped. */
    void back(HoldOptions holding) {
        JobState state = control.lock();
        Transitions.require(state, Transitions.Event.REWRITE_BACK);
        rewrite(state, holding, Direction.ROLLBACK);
    }

    private static void require(JobState state, HoldOptions holding) {
        Transitions.require(state, Transitions.Event.REWRITE);
        if (!state.switched().equals(SlotSet.ALL)) {
            throw RetagException.refused("Job " + state.job() + " has waves that are not switched yet, and stored names"
                    + " are rewritten all at once. Finish the waves with retag migrate first.");
        }
        if (holding.hooks() == null && state.unfinishedHooks() != null) {
            throw Transitions.unfinishedHooks(Direction.REWRITE);
        }
        if (!holding.vouched()) {
            throw RetagException.refused(
                    "Stored names can be rewritten only while no application runs on the old names."
                            + " Give --hold-cmd, --switch-cmd and --release-cmd, or stop the writers and give --writers-stopped.");
        }
    }

    private void rewrite(JobState state, HoldOptions holding, Direction direction) {
        // Once a value has changed, the writers cannot go on as they were, so there is only the way forward.
        AtomicBoolean begun = new AtomicBoolean(
                state.isRewriting() || (state.unfinishedHooks() != null && state.has(Field.REWRITTEN)));
        AtomicLong heldAt = new AtomicLong();
        Runnable prepare = () -> {
            if (holding.hooks() == null) {
                rewriting.requireNoClients();
            }
            if (!begun.get()) {
                rewriting.refuseIfUnfit(rewriting.prepare(direction.liveAfter()), holding);
                rewriting.prepare(direction.liveAfter());
            }
            heldAt.set(clock.millis());
        };
        Runnable begin = () -> {
            if (!begun.get()) {
                confirm(holding, heldAt.get());
            }
            begun.set(true);
            Transitions.Event event =
                    direction == Direction.REWRITE ? Transitions.Event.REWRITE : Transitions.Event.REWRITE_BACK;
            control.mark(SwitchMark.of(
                    control.update(rewriting.begin(Transitions.next(control.state(), event), direction))));
            control.held().awaitReplicas();
        };
        Writers writers = switchover.writers(
                holding, new HookWriters.Purpose(direction, state.unfinishedHooks(), () -> !begun.get()));
        rewriting.within(writers).holdFor(prepare, begin);
        control.mark(SwitchMark.of(control.state()));
        totals.switched(clock.millis() - heldAt.get(), 0);
    }

    private void confirm(HoldOptions holding, long heldAt) {
        rewriting.confirm(() -> requireInTime(holding, heldAt));
        if (holding.writersStopped()) {
            rewriting.requireQuiet();
        }
    }

    private void requireInTime(HoldOptions holding, long heldAt) {
        if (holding.maxHoldMs() > 0 && clock.millis() - heldAt >= holding.maxHoldMs()) {
            throw RetagException.unfinished("The hold ran out before the rewrite could begin, so nothing was changed."
                    + " Raise --max-hold, and run again.");
        }
    }
}
