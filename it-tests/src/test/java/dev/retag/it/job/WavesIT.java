package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectOnlyTheGate;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.orderOn;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.job.Operator.throughGate;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.Route;
import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Waves, one at a time by hand. */
@Execution(ExecutionMode.CONCURRENT)
class WavesIT {
    @AutoClose
    final Lab lab = Lab.open();

    Map<Key, Held> before;

    @BeforeEach
    void seed() {
        lab.seed(300);
        before = lab.oracle().contents();
    }

    @Test
    void onePercentIsSwitchedWatchedRolledBackAndThenTheRestFollows() {
        lab.retag("run", FAST, "--waves", 100);
        assertThat(lab.copies()).isBetween(4, 24);
        Workload application = lab.gatedWorkload();
        Gate client = Operator.join(lab, GateOptions.defaults());

        lab.retag("cutover", throughGate());
        assertThat(switched().size()).isBetween(100, 250);
        int canary = orderOn(switched());
        int other = orderOn(SlotSet.ALL.minus(switched()));
        assertThat(write(client, canary)).isEqualTo(newName(canary, "views"));
        assertThat(write(client, other)).isEqualTo(oldName(other, "views"));

        lab.retag("rollback", throughGate());
        assertThat(write(client, canary)).isEqualTo(oldName(canary, "views"));
        assertThat(lab.db().number("GETDEL", oldName(canary, "views"))).isEqualTo(2);
        lab.db().call("DEL", oldName(other, "views"));

        lab.retag("cutover", throughGate());
        assertThat(lab.retag("migrate", throughGate("--waves", 3)).text("phase"))
                .isEqualTo("done");
        application.stop();
        application.expectUnder(Orders::newName);
        application.deleteKeys();
        lab.oracle().expectMoved(before);
    }

    @Test
    void aRollbackUndoesFinishedWavesToo() {
        finishFirstWave();
        run(lab);
        cutOver(lab);

        lab.retag("rollback", STOPPED, FAST);

        assertThat(switched().isEmpty()).isTrue();
        lab.oracle().expect(before, Orders.OLD_NAMES);
        lab.retag("abort", FAST);
        lab.oracle().expect(before);
        expectOnlyTheGate(lab);
    }

    @Test
    void theLastWaveCanBeRolledBackAlone() {
        SlotSet first = finishFirstWave();
        run(lab);
        cutOver(lab);

        lab.retag("rollback", STOPPED, FAST, "--last-wave");

        assertThat(switched()).isEqualTo(first);
        lab.attempt("abort").expectExit(3);
        cutOver(lab);
        migrate(lab);
        lab.oracle().expectMoved(before);
    }

    @Test
    void finishedWavesCanBeRolledBackWhileTheNextIsFollowed() {
        finishFirstWave();
        Run follower = lab.follow(FAST);

        lab.retag("rollback", STOPPED, FAST);

        follower.stop().expectExit(0, 75);
        lab.oracle().expect(before, Orders.OLD_NAMES);
        cutOver(lab);
        migrate(lab);
        lab.oracle().expectMoved(before);
        expectOnlyTheGate(lab);
    }

    @Test
    void theOldNamesThatARefusedRollbackRestoredAreCleanedUpAgain() {
        Key late = newName(orderOn(finishFirstWave()), "late");
        Consumer<SwitchStep> bypass = step -> {
            if (step == SwitchStep.COMMIT) {
                lab.db().call("SET", late, 1);
            }
        };
        lab.start(bypass, "rollback", STOPPED, FAST).await().expectExit(3);
        lab.db().call("DEL", late);

        migrate(lab);

        lab.oracle().expectMoved(before);
        expectOnlyTheGate(lab);
    }

    @Test
    void aStragglersWriteToAFinishedWaveIsNamedBeforeTheJobIsDone() {
        int order = orderOn(finishFirstWave());
        lab.db().call("SET", oldName(order, "late"), "straggler");

        assertThat(conflicts(lab.attempt("migrate", STOPPED, FAST).expectExit(4)))
                .containsExactly(oldName(order, "late"));

        lab.retag("resolve", "--prefer", "old", "--save", lab.dir().resolve("losers.resp"), FAST);
        assertThat(migrate(lab).text("phase")).isEqualTo("done");
        assertThat(lab.db().text("GETDEL", newName(order, "late"))).isEqualTo("straggler");
        lab.oracle().expectMoved(before);
    }

    private SlotSet finishFirstWave() {
        lab.retag("run", FAST, "--waves", 3);
        cutOver(lab);
        assertThat(lab.retag("cleanup", FAST).number("wave")).isEqualTo(2);
        return switched();
    }

    private SlotSet switched() {
        return SlotSet.parse(lab.db().text("HGET", Orders.GATE, "switched"));
    }

    private Key write(Gate client, int order) {
        try (Route route = client.enter(oldName(order, "views").bytes())) {
            Key name = Key.of(route.bytes(0));
            lab.db().call("INCR", name);
            return name;
        }
    }
}
