package dev.retag.it.faults;

import static dev.retag.it.faults.LiveSplit.flags;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Faults;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Running;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import dev.retag.it.lab.Workload;
import dev.retag.it.proxy.Served;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** One whole job under live writes, with one fault in each of its stages. */
final class Drill {
    enum Stage {
        COPY,
        VERIFY,
        FOLLOW,
        ROLLBACK,
        CUTOVER,
        CLEANUP
    }

    /** A fault, and where it lands. The step counts in a switch, and tells whether a cleanup is struck as it looks or deletes. */
    record Blow(Fault fault, Victim victim, SwitchStep step) {}

    /** Slow enough for a pass to outlast any fault. It is lifted once the fault has healed. */
    private static final int CRAWL = 30;

    private static final int SPRINT = 1_000_000;

    private final Lab lab;
    private final Faults faults;
    private final LiveSplit split;
    private final Function<Stage, Blow> blows;
    private final List<String> story = new ArrayList<>();
    private final boolean proxied;
    private Workload application;

    private Drill(Lab lab, boolean proxied, Function<Stage, Blow> blows) {
        this.lab = lab;
        this.faults = lab.faults();
        this.split = new LiveSplit(lab, 300);
        this.blows = blows;
        this.proxied = proxied;
    }

    /** Asserts that the job ends with nothing lost, and returns how many writes were acknowledged meanwhile. */
    static long play(Lab lab, Function<Stage, Blow> blows) {
        return play(lab, false, blows);
    }

    /** The same. A {@code proxied} application is unchanged, and each of its writers has a proxy of its own. */
    static long play(Lab lab, boolean proxied, Function<Stage, Blow> blows) {
        Drill drill = new Drill(lab, proxied, blows);
        try {
            return drill.play();
        } catch (AssertionError | RuntimeException e) {
            String failure = "After " + String.join("; ", drill.story) + ":\n" + e.getMessage();
            // Maven reports a failure only when its whole class has ended, which can be an hour later.
            System.err.println(failure);
            throw new AssertionError(failure, e);
        }
    }

    private long play() {
        duringPass(Stage.COPY, "run", List.copyOf(LiveSplit.LEASE));
        duringPass(Stage.VERIFY, "run", List.of());
        whileFollowing();
        duringSwitch(Stage.ROLLBACK, "rollback", "synced");
        duringSwitch(Stage.CUTOVER, "cutover", "switched");
        duringPass(Stage.CLEANUP, "cleanup", List.of());
        split.expectNothingLost(application);
        return application.writes();
    }

    /** A fault of the cluster must not even end the command: the job carries on by itself. */
    private void duringPass(Stage stage, String verb, List<Object> flags) {
        Blow blow = next(stage);
        Running command = startCrawling(stage, blow, verb, flags);
        if (application == null) {
            application = proxied ? lab.proxiedWorkload(() -> Served.spawn(lab).port()) : lab.gatedWorkload();
        }
        if (command instanceof Spawned process) {
            replace(process, blow, () -> split.complete(verb, List.of(flags(flags, "--keys-per-second", SPRINT))));
        } else {
            strike(blow, () -> {});
            pace(SPRINT);
            command.await().expectExit(0);
        }
        application.awaitRound();
    }

    /** The first copy gets no rate until its feed is on, so that it is the verifying pass, as it is by default. */
    private Running startCrawling(Stage stage, Blow blow, String verb, List<Object> flags) {
        Running command;
        if (stage == Stage.COPY) {
            lab.retag("pause");
            command = launch(blow, verb, flags.toArray());
            command.until("the feed", () -> lab.total("clients", "tracking_clients") > 1);
            pace(CRAWL);
            // The runner hears of a pace and of a pause together.
            lab.retag("resume");
        } else if (stage == Stage.CLEANUP && blow.step() == SwitchStep.MAKE_DURABLE) {
            command = launch(blow, verb, "--keys-per-second", 10 * CRAWL);
            command.until("the deletes", () -> lab.retag("status").text("stage").equals("cleaning"));
            pace(CRAWL);
        } else {
            command = launch(blow, verb, flags(flags, "--keys-per-second", CRAWL));
        }
        command.until("the pass to get under way", this::isUnderWay);
        return command;
    }

    private void whileFollowing() {
        Blow blow = next(Stage.FOLLOW);
        Running follower = launch(blow, "run", "--follow");
        lab.awaitSync(follower);
        application.awaitRound();
        Runnable cutover = () -> split.complete("cutover", LiveSplit.throughGate());
        if (follower instanceof Spawned process) {
            replace(process, blow, cutover);
        } else {
            strike(blow, () -> {});
            application.awaitRound();
            assertThat(follower.isRunning())
                    .as("the follower runs on:%n%s", follower.said())
                    .isTrue();
            cutover.run();
            follower.await().expectExit(0);
        }
        split.expectPhase("switched");
        application.awaitRound();
    }

    /** A switch may give up with exit 75 here, as it has only three attempts. */
    private void duringSwitch(Stage stage, String verb, String phaseAfter) {
        Blow blow = next(stage);
        Runnable rerun = () -> split.complete(verb, LiveSplit.throughGate());
        if (blow.fault().hitsRetag()) {
            Spawned process = lab.spawnToFreezeAt(blow.step(), verb, "--max-hold", "5s");
            process.awaitFrozen();
            replace(process, blow, rerun);
        } else if (strikeAtStep(blow, verb).await().expectExit(0, 75).exit() != 0) {
            rerun.run();
        }
        split.expectPhase(phaseAfter);
        application.awaitRound();
    }

    private Run strikeAtStep(Blow blow, String verb) {
        CompletableFuture<Boolean> reached = new CompletableFuture<>();
        CompletableFuture<Boolean> struck = new CompletableFuture<>();
        Run command = lab.start(
                step -> {
                    if (step == blow.step() && reached.complete(true)) {
                        struck.orTimeout(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                                .join();
                    }
                },
                verb,
                LiveSplit.throughGate().toArray());
        command.until("the step " + blow.step(), reached::isDone);
        strike(blow, () -> struck.complete(true));
        return command;
    }

    private void replace(Spawned process, Blow blow, Runnable successor) {
        if (blow.fault() == Fault.KILL_RETAG) {
            process.kill();
            successor.run();
        } else {
            process.freeze();
            successor.run();
            application.awaitRound();
            process.thaw();
            process.await().expectExit(0, 75);
        }
    }

    private Blow next(Stage stage) {
        Blow blow = blows.apply(stage);
        boolean stepped = stage == Stage.ROLLBACK || stage == Stage.CUTOVER;
        boolean aimed = !blow.fault().hitsRetag() && blow.fault() != Fault.RESET;
        story.add(blow.fault() + (aimed ? " of " + blow.victim() : "") + " in " + stage
                + (stepped ? " at " + blow.step() : ""));
        return blow;
    }

    private Running launch(Blow blow, String verb, Object... flags) {
        return blow.fault().hitsRetag() ? lab.spawn(verb, flags) : lab.start(verb, flags);
    }

    private void strike(Blow blow, Runnable atWorst) {
        blow.fault().strikeCluster(faults, blow.victim().key(lab.db()), atWorst);
    }

    private void pace(int keysPerSecond) {
        lab.retag("throttle", "--keys-per-second", keysPerSecond);
    }

    private boolean isUnderWay() {
        Waits.pause(250);
        return lab.db().number("EXISTS", Orders.GATE) == 1
                && lab.retag("status")
                                .json()
                                .at("/runners/0/progress/keys_read")
                                .asLong()
                        > 0;
    }
}
