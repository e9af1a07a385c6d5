package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.orderOn;
import static dev.retag.it.job.Operator.throughGate;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes near their memory limits. */
@Execution(ExecutionMode.CONCURRENT)
class FullNodeIT {
    @AutoClose
    final Lab lab = Lab.open();

    @ParameterizedTest
    @ValueSource(strings = {"noeviction", "allkeys-lru", "volatile-ttl"})
    void wavesEmptyAFullSourceUnderLiveWritesWithNoEviction(String policy) {
        lab.db()
                .bulk(IntStream.range(0, 1500)
                        .mapToObj(n -> command("SET", oldName(n, "doc"), Operator.noise(10_000, n), "EX", 86_400)));
        Map<Key, Held> before = lab.oracle().contents();
        lab.configure("maxmemory-policy", policy);
        lab.configure("maxmemory", used(lab.db().home(Orders.TAG)) + (4 << 20));
        assertThat(lab.attempt("run", FAST).expectExit(3).findings()).contains("no-room");

        Run runner = lab.start("migrate", throughGate("--waves", 4));
        runner.until("the gate", () -> lab.db().number("EXISTS", Orders.GATE) == 1);
        Workload application = lab.gatedWorkload();

        assertThat(runner.await().expectExit(0).text("phase")).isEqualTo("done");
        application.stop();
        application.expectUnder(Orders::newName);
        application.deleteKeys();
        assertThat(lab.total("stats", "evicted_keys")).isZero();
        lab.oracle().expectMoved(before);
    }

    @Test
    void aRollbackToANearlyFullNodeGoesInWavesUnderLiveWritesAndCanBeUndone() {
        lab.db()
                .bulk(IntStream.range(0, 1500)
                        .mapToObj(n -> command("SET", oldName(n, "doc"), Operator.noise(10_000, n))));
        Map<Key, Held> before = lab.oracle().contents();
        LabNode source = lab.db().home(Orders.TAG);
        source.call("CONFIG", "SET", "maxmemory", used(source) + (5 << 20));
        assertThat(lab.retag("plan", "--waves", 4).json().at("/waves/rollback").asInt())
                .isGreaterThan(1);
        lab.retag("migrate", STOPPED, FAST, "--waves", 4);
        assertThat(lab.attempt("rollback", STOPPED, FAST).expectExit(3).text("error"))
                .contains("Pass --waves");
        Workload application = lab.gatedWorkload();

        AtomicInteger commits = new AtomicInteger();
        Run stopped = lab.start(
                step -> {
                    if (step == SwitchStep.RELEASE && commits.incrementAndGet() == 2) {
                        throw RetagException.unfinished("Stopped by the test.");
                    }
                },
                "rollback",
                throughGate("--waves", 4));
        assertThat(stopped.await().expectExit(75).text("stage")).isEqualTo("rolled-back");
        lab.attempt("migrate", throughGate()).expectExit(3);
        lab.retag("rollback", throughGate("--waves", 4));

        assertThat(lab.copies()).isZero();
        application.awaitRound();
        source.call("CONFIG", "SET", "maxmemory", 0);
        lab.retag("cutover", throughGate());
        assertThat(lab.retag("migrate", throughGate()).text("phase")).isEqualTo("done");
        application.stop();
        application.expectUnder(Orders::newName);
        application.deleteKeys();
        lab.oracle().expectMoved(before);
    }

    @Test
    void aSourceThatAlreadyRefusesWritesIsRescuedThoughItHoldsTheGateAndABigKey() {
        LabNode source = lab.db().home(Orders.TAG);
        assertThat(lab.db().home("rescue-3")).isEqualTo(source);
        lab.plan(Orders.PLAN.replace(Orders.JOB, "rescue-3"));
        lab.db()
                .bulk(IntStream.range(0, 1200)
                        .mapToObj(n -> command("SET", oldName(n, "doc"), Operator.noise(10_000, n))));
        lab.db().call("SET", oldName(orderOn(SlotSet.parse("0-100")), "scan"), Operator.noise(1_200_000, 1));
        Map<Key, Held> before = lab.oracle().contents();
        source.call("CONFIG", "SET", "maxmemory", used(source) - (1 << 20));
        assertThatThrownBy(() -> source.call("SET", oldName(1, "more"), 1)).hasMessageStartingWith("OOM");

        lab.retag("migrate", STOPPED, FAST, "--waves", 3, "--max-duration", "100s");

        lab.oracle().expectMoved(before);
    }

    @Test
    void theGuardPausesWithItsReasonUntilThereIsRoom() {
        lab.seed(10);
        Run follower = lab.follow(FAST);
        LabNode target = lab.db().owner(0);
        assertThat(target).isNotEqualTo(lab.db().home(Orders.TAG));
        int order = orderOn(SlotSet.parse("0-5000"));
        target.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        target.call("CONFIG", "SET", "maxmemory", used(target) + (4 << 20));

        lab.db()
                .bulk(IntStream.range(0, 80)
                        .mapToObj(n -> command("SET", oldName(order, "scan" + n), Operator.noise(100_000, n))));

        follower.until(
                "the pause", () -> lab.retag("status").out().contains(target.address() + " is near its memory limit"));
        assertThat(lab.copies()).isLessThan(120);
        assertThat(lab.total("stats", "evicted_keys")).isZero();
        target.call("CONFIG", "SET", "maxmemory", 0);
        cutOver(lab);
        expectCopied(lab);
    }

    @Test
    void aLargeWriteDoesNotTrustAnEarlierReadingOfTheNodesMemory() {
        Cluster cluster = lab.connect();
        Stop stop = new Stop();
        MemoryGuard guard;
        try (Throttle throttle =
                Throttle.start(new ClusterPair(cluster, cluster), Limits.FULL_SPEED, stop, new Progress())) {
            guard = throttle.guard();
        }
        // The throttle has taken its last reading, and a pause now throws.
        stop.request("Paused.");
        guard.claim(cluster, topology -> Map.of(topology.owner(0), 8L << 20)).close();
        LabNode target = lab.db().owner(0);
        target.call("CONFIG", "SET", "maxmemory", used(target) + (4 << 20));

        assertThatThrownBy(() -> guard.claim(cluster, topology -> Map.of(topology.owner(0), 8L << 20)))
                .hasMessageStartingWith("Paused.");
    }

    private static long used(LabNode node) {
        return Long.parseLong(node.info("memory", "used_memory"));
    }
}
