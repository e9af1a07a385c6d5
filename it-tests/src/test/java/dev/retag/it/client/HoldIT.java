package dev.retag.it.client;

import static dev.retag.it.client.Operator.NEW;
import static dev.retag.it.client.Operator.OLD;
import static dev.retag.it.lab.Orders.CLIENTS;
import static dev.retag.it.lab.Orders.GATE;
import static dev.retag.it.lab.Orders.JOB;
import static dev.retag.it.lab.Waits.PATIENCE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.retag.client.Gate;
import dev.retag.client.GateException;
import dev.retag.client.GateOptions;
import dev.retag.client.InDoubtException;
import dev.retag.client.Route;
import dev.retag.client.Router;
import dev.retag.client.connector.Connector;
import dev.retag.client.connector.JedisConnector;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the threads of an application see around a hold. */
class HoldIT {
    @AutoClose
    final Lab lab = Lab.open();

    private final Operator operator = new Operator(lab);
    private final Connector connector = JedisConnector.of(Applications.jedis(lab));
    private final Gate gate = Applications.join(lab, connector);

    private static <T> CompletableFuture<T> onNewThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    private static CompletableFuture<String> liveNameLater(Router router) {
        return router.<String>callAsync(OLD, CompletableFuture::completedFuture).toCompletableFuture();
    }

    private static Throwable failureOf(CompletionStage<?> stage) {
        return stage.handle((value, failure) -> failure).toCompletableFuture().join();
    }

    @Test
    void aHeldOperationWaitsAndThenGetsTheNewNameWhileOthersGoOn() {
        try (Route running = gate.enter(OLD)) {
            operator.hold("h");
            operator.awaitCheckIns(gate);

            assertThat(operator.drainedFor(gate)).isEqualTo("-");
            assertThat(running.name()).isEqualTo(OLD);
        }
        operator.awaitDrain(gate, "h");
        CompletableFuture<String> held = onNewThread(() -> gate.call(OLD, name -> name));

        assertThat(gate.<String>call("{tenant:42}:config", name -> name)).isEqualTo("{tenant:42}:config");
        operator.awaitCheckIns(gate);
        assertThat(held).isNotDone();
        operator.commitAndRelease();
        assertThat(held).succeedsWithin(PATIENCE).isEqualTo(NEW);
    }

    @Test
    void asynchronousCallsOnOneKeyKeepTheirOrderThroughAHold() {
        List<Integer> started = new CopyOnWriteArrayList<>();
        operator.hold("h");
        operator.awaitDrain(gate, "h");

        CompletionStage<Boolean> last = null;
        for (int i = 0; i < 2000; i++) {
            int number = i;
            last = gate.callAsync(OLD, name -> {
                Waits.pause(number == 0 ? 100 : 0);
                return completedFuture(name.equals(NEW) && started.add(number));
            });
            if (i == 1000) {
                operator.commitAndRelease();
                Waits.until("a call to start", () -> !started.isEmpty());
            }
        }

        assertThat(last).succeedsWithin(PATIENCE).isEqualTo(true);
        assertThat(started).isEqualTo(IntStream.range(0, 2000).boxed().toList());
    }

    @Test
    void cancellingAResultDoesNotEndAnOperationWhoseCommandIsUnanswered() {
        CompletableFuture<String> reply = new CompletableFuture<>();
        gate.callAsync(OLD, name -> reply).toCompletableFuture().cancel(true);
        operator.hold("h");
        operator.awaitCheckIns(gate);

        assertThat(operator.drainedFor(gate)).isEqualTo("-");
        reply.complete("OK");
        operator.awaitDrain(gate, "h");
    }

    @Test
    void innerOperationsDoNotDeadlockTheDrain() {
        try (Route outer = gate.enter(OLD)) {
            operator.hold("h");
            operator.awaitCheckIns(gate);
            Router inner = outer.inner();

            assertThat(gate.<String>call(OLD, name -> name)).isEqualTo(OLD);
            assertThat(liveNameLater(gate)).isCompletedWithValue(OLD);
            assertThat(onNewThread(() -> liveNameLater(inner).join()))
                    .succeedsWithin(PATIENCE)
                    .isEqualTo(OLD);
        }

        operator.awaitDrain(gate, "h");
    }

    @Test
    void anOperationThatWaitsTooLongFailsWithoutRunning() {
        Gate impatient =
                lab.own(Gate.join(connector, JOB, GateOptions.defaults().maxWait(Duration.ofSeconds(2))));
        operator.hold("h");
        operator.awaitDrain(impatient, "h");
        CompletableFuture<String> asynchronous = liveNameLater(impatient);

        assertThatExceptionOfType(GateException.class)
                .isThrownBy(() -> impatient.enter(OLD))
                .withMessageContaining("still held");
        assertThat(failureOf(asynchronous)).isInstanceOf(GateException.class);
    }

    @Test
    void anOperationThatOutlastsTheLeaseIsInDoubtOnlyIfSomethingHappenedMeanwhile() {
        operator.set("lease_ms", 300);
        operator.awaitCheckIns(gate);
        try (Route undisturbed = gate.enter(OLD)) {
            lab.faults().freeze(GATE, 600);
            assertThat(undisturbed.name()).isEqualTo(OLD);
        }

        Route blocking = gate.enter(OLD);
        CompletableFuture<String> reply = new CompletableFuture<>();
        CompletionStage<String> asynchronous = gate.callAsync(OLD, name -> reply);
        Waits.until("the call to start", () -> reply.getNumberOfDependents() > 0);
        lab.addUser("default", "unused", "nopass ~* &* +@all -eval");
        Waits.pause(600);
        operator.hold("h");
        reply.complete("OK");
        lab.addUser("default", "unused", "nopass ~* &* +@all");

        assertThatExceptionOfType(InDoubtException.class)
                .isThrownBy(blocking::close)
                .withMessageContaining(OLD);
        assertThat(failureOf(asynchronous)).isInstanceOf(InDoubtException.class);
    }

    @Test
    void aGateThatVanishesIsAnErrorAndIsNotWrittenTo() {
        operator.commitAndRelease();
        operator.awaitCheckIns(gate);

        lab.db().call("DEL", GATE, CLIENTS);
        Waits.until("the client to notice", () -> failureOf(liveNameLater(gate)) != null);

        assertThatExceptionOfType(GateException.class).isThrownBy(() -> gate.enter(OLD));
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void aClosingClientStaysRegisteredUntilItsOperationsHaveEnded() {
        Route running = gate.enter(OLD);
        CompletableFuture<Boolean> closed = onNewThread(() -> {
            gate.close();
            return true;
        });
        operator.awaitCheckIns(gate);

        assertThat(closed).isNotDone();
        running.close();
        assertThat(closed).succeedsWithin(PATIENCE);
        assertThat(lab.db().number("EXISTS", CLIENTS)).isZero();
    }

    @Test
    void aClientThatFollowsTheTargetCannotAskForANameAlone() {
        Gate follower = lab.own(Gate.join(connector, JOB, GateOptions.defaults().followTarget()));

        assertThatIllegalStateException()
                .isThrownBy(() -> follower.call(OLD, name -> name))
                .withMessageContaining("which cluster");
    }
}
