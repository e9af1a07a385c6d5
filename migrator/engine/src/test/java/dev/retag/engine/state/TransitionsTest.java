package dev.retag.engine.state;

import static dev.retag.engine.state.Stage.ABORTING;
import static dev.retag.engine.state.Stage.BETWEEN_WAVES;
import static dev.retag.engine.state.Stage.CLEANING;
import static dev.retag.engine.state.Stage.COPIED;
import static dev.retag.engine.state.Stage.COPYING;
import static dev.retag.engine.state.Stage.CUTOVER_HOOKS;
import static dev.retag.engine.state.Stage.DAMAGED;
import static dev.retag.engine.state.Stage.DONE;
import static dev.retag.engine.state.Stage.NEW;
import static dev.retag.engine.state.Stage.ROLLBACK_HOOKS;
import static dev.retag.engine.state.Stage.ROLLED_BACK;
import static dev.retag.engine.state.Stage.SWITCHED;
import static dev.retag.engine.state.Stage.SYNCED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.state.Transitions.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransitionsTest {
    private static final Map<String, String> GATE = Map.of("epoch", "2", "switched", "");

    /** A job in this stage, in the stored words of version 1. */
    private static JobState in(Stage stage) {
        String stored = switch (stage) {
            case NEW -> "phase=new started=";
            case COPYING -> "phase=copying";
            case COPIED -> "phase=copied";
            case SYNCED -> "phase=synced";
            case ROLLED_BACK -> "phase=synced rolled_back=1";
            case ABORTING -> "phase=copying aborting=1";
            case SWITCHED -> "phase=switched";
            case CLEANING -> "phase=switched cleaning=1";
            case BETWEEN_WAVES -> "phase=new";
            case DONE -> "phase=done";
            case CUTOVER_HOOKS -> "phase=synced intent=cutover";
            case ROLLBACK_HOOKS -> "phase=switched intent=rollback";
            case REWRITING -> "phase=done rewriting=1";
            case REWRITING_BACK -> "phase=synced rewriting=1";
            case DAMAGED -> "format=";
        };
        Map<String, String> fields = new HashMap<>(Map.of("format", "1", "started", "0-99"));
        Stream.of(stored.split(" ")).map(pair -> pair.split("=", -1)).forEach(pair -> fields.put(pair[0], pair[1]));
        Map<String, String> gate = stage == Stage.REWRITING ? Map.of("epoch", "2", "switched", "0-16383") : GATE;
        return new JobState("j", fields, gate, null, 0);
    }

    private static Stream<Stage> allowing(Event event) {
        return Stream.of(Stage.values())
                .filter(stage -> catchThrowable(() -> Transitions.require(in(stage), event)) == null);
    }

    private static JobState after(JobState state, Event... events) {
        JobState current = state;
        for (Event event : events) {
            current = new JobState("j", Transitions.next(current, event).appliedTo(current.fields()), GATE, null, 0);
        }
        return current;
    }

    @ParameterizedTest
    @EnumSource
    void eachStageIsReadFromItsStoredFields(Stage stage) {
        assertThat(in(stage).stage()).isEqualTo(stage);
    }

    @ParameterizedTest
    @EnumSource(
            names = {
                "COPYING",
                "COPIED",
                "SYNCED",
                "ROLLED_BACK",
                "ABORTING",
                "SWITCHED",
                "CLEANING",
                "BETWEEN_WAVES",
                "DONE"
            })
    void anyTransitionStoresAReleasedStateInTodaysFormat(Stage stage) {
        JobState migrated = after(in(stage), Event.RESOLVE);

        assertThat(migrated.fields())
                .containsEntry("format", "2")
                .containsEntry("stage", stage.toString())
                .doesNotContainKeys("phase", "aborting");
        assertThat(migrated.stage()).isEqualTo(stage);
        assertThat(migrated.phase().toString()).isEqualTo(in(stage).fields().get("phase"));
    }

    @Test
    void anAbortFreesTheTargetUntilTheGateIsOpenedAgain() {
        for (JobState aborted : List.of(in(NEW), after(in(ABORTING), Event.FINISH_ABORT))) {
            assertThat(aborted.wasAborted()).isTrue();
            assertThat(after(aborted, Event.OPEN_GATE).wasAborted()).isFalse();
        }
    }

    @Test
    void onlyACompleteCopyIsSwitchedAndOnlyASwitchedJobIsCleanedUp() {
        assertThat(allowing(Event.CUT_OVER)).containsExactly(COPIED, SYNCED, ROLLED_BACK, CUTOVER_HOOKS);
        assertThat(allowing(Event.BEGIN_CLEANUP)).containsExactly(SWITCHED, CLEANING, DONE);
        assertThat(allowing(Event.FORGET)).containsExactly(NEW, DONE);
    }

    @Test
    void anUnfinishedRewriteCanOnlyBeFinishedOrRolledBack() {
        assertThat(allowing(Event.REWRITE)).containsExactly(SWITCHED, CLEANING, DONE, Stage.REWRITING);
        assertThat(allowing(Event.BEGIN_ABORT)).doesNotContain(Stage.REWRITING_BACK);
        assertThat(after(in(Stage.REWRITING), Event.REOPEN, Event.ROLL_BACK).fields())
                .doesNotContainKeys("rewriting", "rewritten");
    }

    @Test
    void migrateNeverUndoesWhatAnOperatorHasDecided() {
        assertThat(allowing(Event.MIGRATE))
                .doesNotContain(ROLLED_BACK, ABORTING, ROLLBACK_HOOKS, DAMAGED)
                .contains(NEW, COPYING, BETWEEN_WAVES);
    }

    @Test
    void aRollbackStandsThroughAnUnfinishedAbortAndARunUntilACutover() {
        JobState back = after(
                in(DONE),
                Event.REOPEN,
                Event.ROLL_BACK,
                Event.BEGIN_ABORT,
                Event.CONTINUE_COPY,
                Event.FINISH_COPY,
                Event.VERIFY);

        assertThat(back.stage()).isEqualTo(ROLLED_BACK);
        assertThat(after(back, Event.CUT_OVER, Event.BEGIN_CLEANUP, Event.FINISH_JOB)
                        .fields())
                .doesNotContainKeys("rolled_back", "cleaning");
        assertThat(after(back, Event.BEGIN_ABORT, Event.FINISH_ABORT).stage()).isEqualTo(NEW);
    }

    @ParameterizedTest
    @EnumSource
    void nothingHappensToADamagedJob(Event event) {
        assertThatThrownBy(() -> Transitions.require(in(DAMAGED), event)).hasMessageContaining("retag recover");
    }

    @Test
    void recoveryKeepsAnUnfinishedRewriteWhateverWasLost() {
        JobState synced = in(SYNCED);
        Change commit = Transitions.beginRewrite(Transitions.next(synced, Event.CUT_OVER), Direction.CUTOVER);
        SwitchMark committing = SwitchMark.before(synced, SlotSet.ALL, commit);
        SwitchMark plain = SwitchMark.before(synced, SlotSet.ALL, new Change());
        JobState lost = new JobState("j", Map.of(), Map.of(), null, 0);

        assertThat(recovered(lost, SlotSet.ALL, committing, false)).containsKeys("rewriting", "rewritten");
        assertThat(recovered(in(Stage.REWRITING), SlotSet.ALL, null, false)).containsKey("rewriting");
        assertThat(recovered(lost, SlotSet.ALL, null, true)).containsKey("rewriting");
        assertThat(recovered(lost, SlotSet.NONE, committing, true)).doesNotContainKey("rewriting");
        assertThat(recovered(lost, SlotSet.ALL, plain, true)).doesNotContainKey("rewriting");
    }

    private static Map<String, String> recovered(JobState state, SlotSet switched, SwitchMark mark, boolean rewrites) {
        return Transitions.withUnfinishedWork(
                        Transitions.rebuilt(state, switched, true, true), state, switched, mark, rewrites)
                .appliedTo(state.fields());
    }

    @Test
    void aGateBehindTheMarkIsDamagedAndNotCalledNew() {
        JobState state =
                new JobState("j", in(NEW).fields(), GATE, new SwitchMark(1, 3, "0-9", "0-9", "", false, null), 0);

        assertThat(state.stage()).isEqualTo(DAMAGED);
        assertThat(state.phase()).isEqualTo(Phase.SWITCHED);
    }
}
