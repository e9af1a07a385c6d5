package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A runner that is killed, frozen or limited. */
@Execution(ExecutionMode.CONCURRENT)
class RunnerIT {
    @AutoClose
    final Lab lab = Lab.open();

    /** These names fill two windows, which are in memory together, and leave some for a third. */
    @Test
    void aFullSpeedCopyGoesOnFromWindowToWindow() {
        int keys = 6_000;
        lab.db().bulk(IntStream.range(0, keys).mapToObj(order -> {
            byte[] name = Operator.noise(10_000, order);
            byte[] start = Orders.oldName(order, "").bytes();
            System.arraycopy(start, 0, name, 0, start.length);
            return Db.command("SADD", Key.of(name), order);
        }));
        long restored = lab.calls("restore");

        assertThat(lab.spawn("run", "--copy-only", Operator.FAST)
                        .await()
                        .expectExit(0)
                        .number("copied"))
                .isEqualTo(keys);

        assertThat(lab.calls("restore") - restored).isEqualTo(keys);
        assertThat(lab.retag("verify", Operator.FAST).number("matched")).isEqualTo(keys);
    }

    @Test
    void resumingAfterAKillWritesOnlyTheRestAndWhatHasChanged() {
        lab.seed(1000);
        Spawned runner = lab.spawn("run", "--keys-per-second", 400);
        runner.until("part of the copy", () -> lab.copies() > 600);
        runner.kill();
        lab.db()
                .bulk(IntStream.range(0, 50)
                        .boxed()
                        .flatMap(n -> Stream.of(
                                command("RPUSH", oldName(n, "items"), "late"),
                                command("DEL", oldName(n, "bids")),
                                command("PERSIST", oldName(n, "note")))));
        Map<Key, Held> before = lab.oracle().contents(Orders.OLD_NAMES);
        int uncopied = 4000 - lab.copies();
        long restored = lab.calls("restore");

        migrate(lab);

        lab.oracle().expectMoved(before);
        assertThat(lab.calls("restore") - restored).isPositive().isLessThanOrEqualTo(uncopied + 100);
    }

    @ParameterizedTest
    @CsvSource({"cutover, switched", "abort, new"})
    void aRunnerThatWakesAfterAnotherEndedTheJobWritesNothing(String ending, String phase) {
        lab.seed(1000);
        Spawned zombie = lab.spawn("run", "--keys-per-second", 300);
        zombie.until("the copy to start", () -> lab.copies() > 100);
        zombie.freeze();
        run(lab);
        if (ending.equals("cutover")) {
            cutOver(lab);
        } else {
            lab.retag(ending, FAST);
        }
        lab.db().bulk(lab.oracle().keys(Orders.NEW_NAMES).stream().map(key -> command("DEL", key)));
        long writes = lab.total("persistence", "rdb_changes_since_last_save");

        zombie.thaw();

        assertThat(zombie.await().expectExit(75).said()).contains("taken over");
        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
        assertThat(phase(lab)).isEqualTo(phase);
    }

    @Test
    void aRunnerSaysWhyItsLockIsNotRenewedAndThenGoesOn() {
        lab.seed(5);
        lab.logInAs("retag", "pw", "~* &* +@all");
        Run follower = lab.follow();

        lab.db().nodes().forEach(node -> node.call("ACL", "SETUSER", "retag", "-evalsha"));
        follower.until("the warning", () -> follower.said().contains("lock was not renewed"));
        assertThat(follower.said()).containsIgnoringCase("evalsha");

        lab.db().nodes().forEach(node -> node.call("ACL", "SETUSER", "retag", "+evalsha"));
        lab.db().call("SET", oldName(1, "later"), 1);
        follower.until("the copy", () -> lab.db().number("EXISTS", Orders.newName(1, "later")) == 1);
    }

    @Test
    void batchesThatWaitOutAPauseObeyTheLimitThatIsGivenMeanwhile() throws InterruptedException {
        Cluster cluster = lab.connect();
        try (Throttle throttle =
                Throttle.start(new ClusterPair(cluster, cluster), Limits.FULL_SPEED, cluster.stop(), new Progress())) {
            throttle.steer(Limits.FULL_SPEED, true);
            List<Thread> batches = Stream.generate(() -> new Thread(() -> throttle.admit(10)))
                    .limit(6)
                    .toList();
            batches.forEach(Thread::start);
            Waits.until(
                    "the batches to wait",
                    () -> batches.stream().allMatch(batch -> batch.getState() == Thread.State.TIMED_WAITING));
            long resumed = System.nanoTime();

            throttle.steer(new Limits(100, 0, false), false);

            for (Thread batch : batches) {
                batch.join();
            }
            assertThat(Duration.ofNanos(System.nanoTime() - resumed)).isGreaterThan(Duration.ofMillis(500));
        }
    }

    @Test
    void theCopyNeverRunsAheadOfTheKeyRate() {
        lab.seed(400);
        expectAtMost(500, "--keys-per-second", 500);
    }

    @Test
    void theCopyNeverRunsAheadOfTheByteRate() {
        lab.db()
                .bulk(IntStream.range(0, 320)
                        .mapToObj(n -> command("SET", oldName(n, "scan"), Operator.noise(10 << 10, n))));
        expectAtMost(100, "--bytes-per-second", "1000KB");
    }

    /** A fifth of a second's keys may come at once. */
    private void expectAtMost(int keysPerSecond, String option, Object rate) {
        long began = System.nanoTime();
        Run runner = lab.start("run", "--copy-only", option, rate);
        Waits.until("the copy", () -> {
            boolean ended = !runner.isRunning();
            double copies = lab.copies();
            assertThat(copies).isLessThanOrEqualTo(keysPerSecond * ((System.nanoTime() - began) / 1e9 + 0.2));
            return ended;
        });
        runner.await().expectExit(0);
        expectCopied(lab);
    }
}
