package dev.retag.it.faults;

import static dev.retag.it.faults.LiveSplit.flags;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.FeatureFlag;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** retag is killed or frozen just before each step of a switch, while the application checks its own writes. */
@Execution(ExecutionMode.CONCURRENT)
class InterruptedSwitchIT {
    private static final long MAX_HOLD_MS = 3000;
    private static final List<Object> SHORT_HOLD =
            List.of("--min-clients", Workload.WRITERS, "--max-hold", MAX_HOLD_MS + "ms");

    enum Switch {
        CUTOVER,
        /** Carried out by a running follower, which is then the process that is struck. */
        FOLLOWED_CUTOVER,
        ROLLBACK;

        String verb() {
            return this == ROLLBACK ? "rollback" : "cutover";
        }

        String opposite() {
            return this == ROLLBACK ? "cutover" : "rollback";
        }

        String phaseAfter() {
            return this == ROLLBACK ? "synced" : "switched";
        }
    }

    record Case(Switch what, SwitchStep step) {}

    @AutoClose
    final Lab lab = Lab.withReplicas();

    final LiveSplit split = new LiveSplit(lab, 50);

    Workload application;
    Run request;

    static Stream<Case> kills() {
        return throughGate(new Case(Switch.FOLLOWED_CUTOVER, SwitchStep.COMMIT));
    }

    static Stream<Case> shortFreezes() {
        return throughGate(new Case(Switch.CUTOVER, SwitchStep.COMMIT));
    }

    static Stream<Case> longFreezes() {
        return throughGate(new Case(Switch.ROLLBACK, SwitchStep.COMMIT));
    }

    static Stream<Case> hookKills() {
        return withHooks(new Case(Switch.CUTOVER, SwitchStep.RELEASE_HOOK));
    }

    static Stream<Case> hookFreezes() {
        return withHooks(new Case(Switch.CUTOVER, SwitchStep.SWITCH_HOOK));
    }

    @ParameterizedTest
    @MethodSource("kills")
    void afterAKillTheHoldEndsAndARerunCompletesTheSwitch(Case at) {
        frozenAt(at).kill();
        application.awaitRound();

        awaitRequest();
        split.complete(at.what().verb(), LiveSplit.throughGate());
        split.expectPhase(at.what().phaseAfter());
        finish(LiveSplit.throughGate());
    }

    @ParameterizedTest
    @MethodSource("shortFreezes")
    void aRunnerThatSleepsThroughItsHoldDoesNotSwitchWithoutTheWritesMadeSince(Case at) {
        Spawned sleeper = frozenAt(at);
        application.awaitRound();
        sleeper.thaw();

        awaitRequest();
        if (at.what() != Switch.FOLLOWED_CUTOVER) {
            sleeper.await().expectExit(0, 75);
        }
        application.awaitRound();
        split.complete(at.what().verb(), LiveSplit.throughGate());
        split.expectPhase(at.what().phaseAfter());
        finish(LiveSplit.throughGate());
    }

    @ParameterizedTest
    @MethodSource("longFreezes")
    void aRunnerThatWakesAfterOthersSwitchedThereAndBackChangesNothing(Case at) {
        Spawned zombie = frozenAt(at);
        application.awaitRound();
        awaitRequest();
        split.complete(at.what().verb(), LiveSplit.throughGate());
        application.awaitRound();
        split.complete(at.what().opposite(), LiveSplit.throughGate());
        application.awaitRound();
        List<Object> before = standing();

        zombie.thaw();
        zombie.await().expectExit(0, 75);

        assertThat(standing()).isEqualTo(before);
        finish(LiveSplit.throughGate());
    }

    @ParameterizedTest
    @MethodSource("hookKills")
    void afterAKillARerunFinishesTheHooksAndReleasesTheApplication(Case at) {
        frozenAmongHooksAt(at).kill();

        split.complete(at.what().verb(), hooks());

        split.expectPhase(at.what().phaseAfter());
        finish(hooks());
    }

    @ParameterizedTest
    @MethodSource("hookFreezes")
    void aRunnerThatWakesAfterOthersRanTheHooksThereAndBackRunsNone(Case at) {
        Spawned zombie = frozenAmongHooksAt(at);
        split.complete(at.what().verb(), hooks());
        application.awaitRound();
        split.complete(at.what().opposite(), hooks());
        List<Object> before = standing();

        zombie.thaw();
        zombie.await().expectExit(0, 75);

        assertThat(standing()).isEqualTo(before);
        finish(hooks());
    }

    private Spawned frozenAmongHooksAt(Case at) {
        application = lab.workload(new FeatureFlag(lab.dir()));
        lab.retag("run");
        if (at.what() == Switch.ROLLBACK) {
            split.complete("cutover", hooks());
        }
        application.awaitRound();
        Spawned runner = lab.spawnToFreezeAt(at.step(), at.what().verb(), flags(hooks()));
        runner.awaitFrozen();
        return runner;
    }

    private List<String> hooks() {
        return new FeatureFlag(lab.dir()).hooks();
    }

    private Spawned frozenAt(Case at) {
        lab.retag("run", flags(LiveSplit.LEASE));
        application = lab.gatedWorkload();
        if (at.what() == Switch.ROLLBACK) {
            split.complete("cutover", LiveSplit.throughGate());
        }
        application.awaitRound();
        Spawned runner;
        if (at.what() == Switch.FOLLOWED_CUTOVER) {
            runner = lab.spawnToFreezeAt(at.step(), "run", "--follow");
            lab.awaitSync(runner);
            request = lab.start("cutover", flags(SHORT_HOLD));
        } else {
            runner = lab.spawnToFreezeAt(at.step(), at.what().verb(), flags(SHORT_HOLD));
        }
        runner.awaitFrozen();
        assertThat(lab.db().number("PTTL", Orders.HOLD))
                .as("what is left of the hold")
                .isNotEqualTo(-1)
                .isLessThanOrEqualTo(MAX_HOLD_MS);
        return runner;
    }

    /** The cutover command that asked the follower must not wait for it for ever. */
    private void awaitRequest() {
        if (request != null) {
            request.await().expectExit(0, 75);
        }
    }

    private List<Object> standing() {
        return List.of(
                lab.retag("status").text("phase"),
                lab.db().texts("HMGET", Orders.GATE, "epoch", "switched", "durable"));
    }

    private void finish(List<?> holding) {
        application.awaitRound();
        split.complete("cutover", holding);
        split.complete("migrate", holding);
        split.expectNothingLost(application);
    }

    private static Stream<Case> throughGate(Case... sample) {
        return Matrix.select(cases(List.of(Switch.values()), Matrix.GATE_STEPS), List.of(sample));
    }

    private static Stream<Case> withHooks(Case... sample) {
        return Matrix.select(
                cases(List.of(Switch.CUTOVER, Switch.ROLLBACK), List.of(SwitchStep.values())), List.of(sample));
    }

    private static Stream<Case> cases(List<Switch> switches, List<SwitchStep> steps) {
        return switches.stream().flatMap(what -> steps.stream().map(step -> new Case(what, step)));
    }
}
