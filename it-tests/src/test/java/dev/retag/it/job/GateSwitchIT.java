package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.job.Operator.throughGate;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.Route;
import dev.retag.client.names.Key;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import dev.retag.it.lab.Workload;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stops a switch through the gate, and what it then tells the operator. */
@Execution(ExecutionMode.CONCURRENT)
class GateSwitchIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seed() {
        lab.seed(20);
    }

    @Test
    void aClientThatDoesNotDrainIsNamedAfterThreeHoldsThatEachEnd() {
        run(lab);
        Workload application = lab.gatedWorkload();
        Gate stuck = Operator.join(lab, GateOptions.defaults());
        List<Long> holds = new CopyOnWriteArrayList<>();
        Consumer<SwitchStep> watch = step -> {
            if (step == SwitchStep.DRAIN) {
                holds.add(lab.db().number("PTTL", Orders.HOLD));
            }
        };

        try (Route unfinished = stuck.enter(oldName(1, "head").bytes())) {
            Outcome outcome =
                    lab.start(watch, "cutover", FAST, "--max-hold", "1500ms").await();
            assertThat(outcome.expectExit(75).text("error")).contains(stuck.id());
            assertThat(holds).hasSize(3).allMatch(left -> left != -1 && left <= 1500);
            assertThat(lab.db().number("EXISTS", Orders.HOLD)).isZero();
            application.awaitRound();
            assertThat(phase(lab)).isEqualTo("synced");
        }

        lab.retag("cutover", throughGate());
        application.stop();
        application.expectUnder(Orders::newName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET", "DEL"})
    void aWriterOutsideTheGateIsNamedAndItsWriteIsNotLost(String write) {
        run(lab);
        Operator.join(lab, GateOptions.defaults());
        Key key = oldName(7, "head");
        Consumer<SwitchStep> bypass = step -> {
            if (step == SwitchStep.COMMIT) {
                lab.db().call(write.equals("SET") ? command("SET", key, "bypassed") : command("DEL", key));
            }
        };

        Outcome refusal =
                lab.start(bypass, "cutover", FAST, "--max-hold", "60s").await();

        assertThat(refusal.expectExit(3).text("error")).contains(key.toString());
        assertThat(lab.db().number("EXISTS", Orders.HOLD)).isZero();
        assertThat(phase(lab)).isEqualTo("synced");
        lab.retag("cutover", FAST, "--max-hold", "60s");
        expectCopied(lab);
    }

    @Test
    void aKeyThatExpiresInsideTheHoldIsNoWriter() {
        run(lab);
        Key key = oldName(7, "note");
        Consumer<SwitchStep> expire = step -> {
            if (step == SwitchStep.HOLD) {
                lab.db().call("PEXPIRE", key, 1000);
            } else if (step == SwitchStep.COMMIT) {
                Waits.until("the expiry", () -> lab.db().number("EXISTS", key) == 0);
            }
        };

        lab.start(expire, "cutover", STOPPED, FAST).await().expectExit(0);

        expectCopied(lab);
    }

    @Test
    void aSwitchThatCannotFitItsHoldIsRefusedByNameWithNobodyHeld() {
        // Where the application writes both names, a big stream is copied whole inside the hold.
        lab.plan(Orders.PLAN + "accept: [target-exists]\n");
        Key stream = oldName(1, "events");
        lab.db()
                .bulk(IntStream.range(0, 400)
                        .mapToObj(n -> command("XADD", stream, "*", "scan", Operator.noise(10_000, n))));
        run(lab);
        Operator.join(lab, GateOptions.defaults());
        List<SwitchStep> steps = new CopyOnWriteArrayList<>();

        Outcome refusal =
                lab.start(steps::add, "cutover", FAST, "--max-hold", "10ms").await();

        assertThat(refusal.expectExit(3).text("error")).contains(stream.toString(), "--max-hold");
        assertThat(steps).containsExactly(SwitchStep.ROLL_CALL, SwitchStep.REHEARSE);
    }

    @Test
    void minClientsWaitsUntilThatManyHaveJoined() {
        run(lab);
        Operator.join(lab, GateOptions.defaults());
        Run cutover = lab.start("cutover", FAST, "--min-clients", 2, "--max-hold", "60s");
        cutover.until("the wait", () -> cutover.said().contains("Waiting for 2 clients"));
        assertThat(phase(lab)).isEqualTo("synced");

        Operator.join(lab, GateOptions.defaults());

        assertThat(cutover.await().expectExit(0).number("clients")).isEqualTo(2);
    }

    @Test
    void forgetRefusesWhileAClientLivesAndOutwaitsADeadOne() {
        lab.retag("migrate", STOPPED, FAST, "--client-lease", "5s");
        Map<Key, Held> moved = lab.oracle().contents();
        try (Gate client = Operator.join(lab, GateOptions.defaults())) {
            assertThat(lab.attempt("forget").expectExit(3).text("error")).contains(client.id());
        }
        lab.db().call("HSET", Orders.CLIENTS, "crashed", "41 -");

        lab.retag("forget");

        assertThat(lab.oracle().ownKeys()).isEmpty();
        lab.oracle().expect(moved);
    }
}
