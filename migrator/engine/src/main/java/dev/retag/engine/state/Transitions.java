package dev.retag.engine.state;

import static dev.retag.engine.state.Stage.ABORTING;
import static dev.retag.engine.state.Stage.BETWEEN_WAVES;
import static dev.retag.engine.state.Stage.CLEANING;
import static dev.retag.engine.state.Stage.COPIED;
import static dev.retag.engine.state.Stage.COPYING;
import static dev.retag.engine.state.Stage.DONE;
import static dev.retag.engine.state.Stage.NEW;
import static dev.retag.engine.state.Stage.ROLLED_BACK;
import static dev.retag.engine.state.Stage.SWITCHED;
import static dev.retag.engine.state.Stage.SYNCED;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's state machine. Every change of stage comes from this table, and is stored only over the stage it expects. */
public final class Transitions {
    public enum Event {
        /** {@code init} opens the gate of a job that has no copies. */
        OPEN_GATE,
        START_WAVE,
        /** A run takes up the copy where it stands, also after an unfinished abort. */
        CONTINUE_COPY,
        FINISH_COPY,
        VERIFY,
        /** {@code migrate}, which may be a scheduled run, wants to go on towards a switch. */
        MIGRATE,
        CUT_OVER,
        ROLL_BACK,
        /** Stored names are about to be rewritten, outside a switch. */
        REWRITE,
        REWRITE_BACK,
        /** The new names of slots that were rolled back are about to be deleted, while others may be live. */
        FREE_COPIES,
        /** Old names, or receipts, are about to exist again. */
        REOPEN,
        BEGIN_CLEANUP,
        FINISH_WAVE,
        FINISH_JOB,
        RESOLVE,
        BEGIN_ABORT,
        FINISH_ABORT,
        FORGET
    }

    /** The command to run next. */
    public enum Next {
        RUN,
        CUTOVER,
        ROLLBACK,
        REWRITE,
        CLEANUP,
        ABORT,
        FORGET,
        RECOVER
    }

    /** {@code to} is null where the stage stays. */
    private record Row(Set<Stage> from, @Nullable Stage to, List<Field> cleared) {
        Row to(Stage stage) {
            return new Row(from, stage, cleared);
        }

        Row clearing(Field... fields) {
            return new Row(from, to, List.of(fields));
        }
    }

    /** While values hold both kinds of name, only the events that finish or undo the rewrite are allowed. */
    private static final Set<Event> WHILE_REWRITING = EnumSet.of(
            Event.REWRITE,
            Event.REWRITE_BACK,
            Event.MIGRATE,
            Event.ROLL_BACK,
            Event.REOPEN,
            Event.VERIFY,
            Event.RESOLVE);

    /** No key shows whether writers are held or values were rewritten, so the switch marks repeat these fields. */
    static final List<String> REMEMBERED_IN_MARKS = List.of(
            StageField.INTENT.stored(),
            StageField.REWRITING.stored(),
            Field.REWRITTEN.stored(),
            Field.REWRITTEN_EVERYWHERE.stored());

    private Transitions() {}

    private static Row row(Event event) {
        return switch (event) {
            case OPEN_GATE -> from(NEW);
            case START_WAVE -> from(NEW, BETWEEN_WAVES).to(COPYING).clearing(Field.COPIED_AT);
            case CONTINUE_COPY -> from(COPYING, ABORTING).to(COPYING).clearing(Field.COPIED_AT);
            case FINISH_COPY -> from(COPYING, COPIED).to(COPIED);
            case VERIFY -> from(COPIED).to(SYNCED);
            case MIGRATE -> from(NEW, COPYING, COPIED, SYNCED, SWITCHED, CLEANING, BETWEEN_WAVES, DONE);
            case CUT_OVER ->
                from(COPIED, SYNCED, ROLLED_BACK)
                        .to(SWITCHED)
                        .clearing(Field.CONFLICTS, Field.COPIED_AT, Field.CLEANING);
            case ROLL_BACK ->
                from(SWITCHED, CLEANING, BETWEEN_WAVES, COPYING, COPIED, SYNCED, ROLLED_BACK)
                        .to(ROLLED_BACK)
                        .clearing(Field.CONFLICTS, Field.COPIED_AT, Field.REWRITTEN);
            case REWRITE -> from(SWITCHED, CLEANING, DONE);
            case REWRITE_BACK -> from(SYNCED, ROLLED_BACK);
            case FREE_COPIES -> from(ROLLED_BACK);
            case REOPEN -> from(DONE).to(CLEANING);
            case BEGIN_CLEANUP -> from(SWITCHED, CLEANING, DONE).to(CLEANING).clearing(Field.COPIED_AT);
            case FINISH_WAVE -> from(CLEANING).to(BETWEEN_WAVES).clearing(Field.CLEANING, Field.WAVE);
            case FINISH_JOB -> from(CLEANING).to(DONE).clearing(Field.CLEANING);
            case RESOLVE ->
                from(COPYING, COPIED, SYNCED, ROLLED_BACK, ABORTING, SWITCHED, CLEANING, BETWEEN_WAVES, DONE);
            case BEGIN_ABORT ->
                from(COPYING, COPIED, SYNCED, ROLLED_BACK, ABORTING).to(ABORTING);
            case FINISH_ABORT -> from(ABORTING).to(NEW).clearing(Field.OF_ONE_RUN.toArray(Field[]::new));
            case FORGET -> from(NEW, DONE);
        };
    }

    /** The command to run next in this stage. */
    public static Next after(Stage stage) {
        return switch (stage) {
            case NEW, COPYING, COPIED, BETWEEN_WAVES -> Next.RUN;
            case SYNCED, ROLLED_BACK, CUTOVER_HOOKS -> Next.CUTOVER;
            case ROLLBACK_HOOKS, REWRITING_BACK -> Next.ROLLBACK;
            case REWRITING -> Next.REWRITE;
            case SWITCHED, CLEANING -> Next.CLEANUP;
            case ABORTING -> Next.ABORT;
            case DONE -> Next.FORGET;
            case DAMAGED -> Next.RECOVER;
        };
    }

    /**
     * The change that this event makes, to which the caller can add. Throws, naming the command to run instead, if the
     * event is not allowed.
     */
    public static Change next(JobState state, Event event) {
        refuseIfDamaged(state);
        Direction hooks = state.unfinishedHooks();
        if (hooks != null && !goesOnUnderHooks(event, hooks)) {
            throw unfinishedHooks(hooks);
        }
        if (state.isRewriting() && !WHILE_REWRITING.contains(event)) {
            throw unfinishedRewrite(state);
        }
        Row row = row(event);
        if (!row.from().contains(state.storedStage())) {
            throw refusal(state, event);
        }
        Stage to = Objects.requireNonNullElse(row.to(), state.storedStage());
        boolean rolledBack = to == ROLLED_BACK || (state.wasRolledBack() && to != SWITCHED && to != NEW);
        Change change = entering((to == SYNCED && rolledBack) ? ROLLED_BACK : to, rolledBack)
                .expecting(state);
        row.cleared().forEach(change::remove);
        return switch (event) {
            case FINISH_ABORT -> change.set(StageField.ABORTED, 1);
            case ROLL_BACK -> change.remove(StageField.REWRITING);
            default -> change;
        };
    }

    /** Stores a stage in today's format, whatever the format was. */
    private static Change entering(Stage stage, boolean rolledBack) {
        Change change = new Change().set(StageField.FORMAT, JobState.FORMAT).set(StageField.STAGE, stage);
        Stream.of(StageField.PHASE, StageField.ABORTING, StageField.ABORTED, StageField.ROLLED_BACK)
                .forEach(change::remove);
        if (stage == CLEANING) {
            change.set(Field.CLEANING, 1);
        }
        return rolledBack ? change.set(StageField.ROLLED_BACK, 1) : change;
    }

    /** Adds that hook commands may be holding the writers from now on. */
    public static Change beginHooks(Change change, Direction direction) {
        return change.set(StageField.INTENT, direction);
    }

    public static Change finishHooks() {
        return new Change().remove(StageField.INTENT);
    }

    /** Adds that values may hold both kinds of name from now on. */
    public static Change beginRewrite(Change change, Direction direction) {
        change.set(StageField.REWRITING, 1);
        return direction == Direction.ROLLBACK ? change : change.set(Field.REWRITTEN, 1);
    }

    public static Change finishRewrite() {
        return new Change().remove(StageField.REWRITING);
    }

    /**
     * The one change that starts from any stage: the state that goes with these switched slots. Any slot may hold copies, and
     * once there has been a switch, any old name may have been cleaned up.
     */
    public static Change rebuilt(JobState state, SlotSet switched, boolean hasCopies, boolean hasSwitched) {
        Stage stage = !switched.isEmpty() ? CLEANING : hasCopies ? COPYING : NEW;
        Change change = entering(stage, stage == COPYING && hasSwitched).withoutCheckpoints(state);
        Field.OF_ONE_RUN.forEach(change::remove);
        Stream.of(Field.CLEANED, Field.CONFLICTS, Field.ATTEMPT, Field.GATE_HOME)
                .forEach(change::remove);
        if (stage == NEW) {
            return change;
        }
        change.set(Field.STARTED, SlotSet.ALL);
        if (stage == COPYING) {
            change.set(Field.WAVE, SlotSet.ALL);
            return hasSwitched ? change.set(Field.CLEANING, 1).set(Field.SWITCHED_AT, state.now()) : change;
        }
        return change.set(Field.CLEANING, 1)
                .set(Field.WAVE, switched)
                .set(Field.WAVES, switched.equals(SlotSet.ALL) ? 1 : Math.max(2, state.waves()))
                .set(Field.SWITCHED_AT, state.now());
    }

    /**
     * Adds to a {@link #rebuilt} state whether hooks or a rewrite are unfinished, and which names the values hold.
     *
     * @param mark the newest switch mark
     * @param planRewrites whether the plan has the cutover rewrite stored names
     */
    public static Change withUnfinishedWork(
            Change rebuilt, JobState state, SlotSet switched, @Nullable SwitchMark mark, boolean planRewrites) {
        boolean wentBack = state.hasGate() && mark != null && mark.epoch() > state.epoch();
        boolean marked = mark != null && SlotSet.parse(mark.next()).equals(switched);
        Map<String, String> work = (state.has(StageField.FORMAT) && !wentBack)
                ? state.fields()
                : (mark != null && marked) ? mark.work() : null;
        if (work == null) {
            // With no record, the rewrite may have stopped half way. Repeating a finished one changes nothing.
            return (planRewrites && !switched.isEmpty()) ? beginRewrite(rebuilt, Direction.CUTOVER) : rebuilt;
        }
        for (String field : REMEMBERED_IN_MARKS) {
            if (work.containsKey(field)) {
                rebuilt.put(field, work.get(field));
            } else {
                rebuilt.delete(field);
            }
        }
        return rebuilt;
    }

    /** Throws if the event is not allowed in this stage. */
    public static void require(JobState state, Event event) {
        var unused = next(state, event);
    }

    public static void refuseIfDamaged(JobState state) {
        if (!state.damage().isEmpty()) {
            throw damaged(state.job(), state.damage());
        }
    }

    /** While writers may be held, only the events that lead to the release hook are allowed. */
    private static boolean goesOnUnderHooks(Event event, Direction hooks) {
        return switch (event) {
            case CUT_OVER, MIGRATE -> hooks == Direction.CUTOVER;
            case REWRITE -> hooks == Direction.REWRITE;
            case ROLL_BACK, REOPEN, VERIFY, RESOLVE -> true;
            default -> false;
        };
    }

    private static RetagException refusal(JobState state, Event event) {
        Stage stage = state.storedStage();
        String way = switch (event) {
            case MIGRATE ->
                stage == ROLLED_BACK
                        ? ", and migrate does not undo that. Switch again with retag cutover, or end the job with retag abort."
                        : ". Finish that with retag abort, or take the copy up again with retag run.";
            case CUT_OVER -> ", so it has no complete copy to switch to. Run retag run first.";
            case BEGIN_CLEANUP ->
                ", so there are no old names to delete. Run retag cutover first, or retag abort to delete the copies instead.";
            case REWRITE ->
                ", and stored names are rewritten only once every new name is live. To do both in one stop, put"
                        + " \"stored-names: rewrite\" in the plan. Go on with retag "
                        + after(stage).name().toLowerCase(Locale.ROOT) + ".";
            case RESOLVE -> ", and no receipts to tell a conflict by. Run retag run first.";
            case FORGET ->
                ", so it is not finished. Finish it with retag migrate, or end it with retag abort, before forgetting it.";
            default -> ". Go on with retag " + after(stage).name().toLowerCase(Locale.ROOT) + ".";
        };
        return RetagException.refused("Job " + state.job() + " " + stage.description + way);
    }

    public static RetagException unfinishedRewrite(JobState state) {
        return RetagException.refused("A rewrite of the stored names of job " + state.job()
                + " was interrupted, so values"
                + " hold both kinds of name. Keep the writers stopped, and run retag "
                + (state.switched().isEmpty() ? Direction.ROLLBACK : Direction.REWRITE) + " --writers-stopped.");
    }

    public static RetagException unfinishedHooks(Direction direction) {
        return RetagException.refused(
                "A " + direction + " with hook commands was interrupted, and the writers may still be"
                        + " held. Run retag " + direction + " again with the same hook commands first.");
    }

    public static RetagException wentBack(String job) {
        return damaged(job, JobState.WENT_BACK);
    }

    private static RetagException damaged(String job, String damage) {
        return RetagException.refused("Job " + job + " cannot go on, because " + damage + ". No key was deleted on its"
                + " word. Run retag recover.");
    }

    private static Row from(Stage first, Stage... more) {
        return new Row(EnumSet.of(first, more), null, List.of());
    }
}
