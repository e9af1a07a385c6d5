package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's own keys are evicted, or go back in time. */
@Execution(ExecutionMode.CONCURRENT)
class RecoverIT {
    @AutoClose
    final Lab lab = Lab.open();

    Map<Key, Oracle.Held> before;

    @BeforeEach
    void copy() {
        lab.seed(100);
        before = lab.oracle().contents();
        run(lab);
    }

    /** Returns what puts the keys of the gate's slot back as they are now, as a restart from a snapshot would. */
    private Runnable snapshotOfTheJob() {
        Map<Key, Object> payloads = new HashMap<>();
        lab.oracle().ownKeys().stream()
                .filter(key -> key.slot() == Orders.GATE.slot())
                .forEach(key -> payloads.put(key, lab.db().call("DUMP", key)));
        return () -> payloads.forEach((key, payload) -> lab.db().call("RESTORE", key, 0, payload, "REPLACE"));
    }

    private void cleanUpSome() {
        Run cleanup = lab.start("cleanup", "--keys-per-second", 200);
        cleanup.until(
                "some deletions", () -> lab.oracle().keys(Orders.OLD_NAMES).size() < 400);
        cleanup.stop();
    }

    @Test
    @Tag("every-server")
    void aGateThatWentBackDuringACleanupStopsEveryCommandUntilItIsRecovered() {
        Runnable goBack = snapshotOfTheJob();
        cutOver(lab);
        cleanUpSome();
        goBack.run();

        assertThat(lab.attempt("migrate", STOPPED).expectExit(3).text("error")).contains("gone back", "retag recover");
        Stream.of("run", "abort", "cleanup", "forget")
                .forEach(verb -> lab.attempt(verb).expectExit(3));
        Outcome status = lab.retag("status");
        assertThat(List.of(status.text("stage"), status.text("phase"))).containsExactly("damaged", "switched");
        lab.attempt("recover", "--live", "old").expectExit(3);
        lab.oracle().expectSomewhere(before.keySet());

        lab.retag("recover");
        migrate(lab);
        lab.oracle().expectMoved(before);
    }

    @Test
    void aFollowerThatMissedTheSwitchDoesNotTakeACleanupForTheApplicationsDeletes() {
        Run follower = lab.follow(FAST);
        Key marks = SwitchMarks.hashIn(Db.slot(Orders.TAG));
        String mark = "{\"version\":1,\"epoch\":2,\"switched\":\"0-16383\",\"next\":\"0-16383\",\"target\":\"\"}";

        lab.db()
                .call(
                        "EVAL",
                        "redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) redis.call('DEL', KEYS[2])",
                        2,
                        marks,
                        oldName(1, "head"),
                        Orders.JOB,
                        mark);

        follower.await().expectExit(3);
        lab.oracle().expectSomewhere(before.keySet());
    }

    @Test
    void aGateThatWentBackToBeforeARollbackIsRecoveredToTheOldNames() {
        cutOver(lab);
        Runnable goBack = snapshotOfTheJob();
        lab.retag("rollback", STOPPED, FAST);
        goBack.run();

        lab.attempt("cleanup").expectExit(3);
        lab.retag("recover");

        run(lab);
        lab.attempt("migrate", STOPPED).expectExit(3);
        lab.oracle().expect(before, Orders.OLD_NAMES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"retag:*:state", "retag:*:gate", "retag:{tenant-42}:*"})
    void aSwitchedJobThatLostItsKeysIsNeverCalledNewAndNeedsNoWordToRecover(String evicted) {
        cutOver(lab);
        long epoch = lab.retag("status").number("epoch");
        lab.faults().evict(evicted);

        Outcome status = lab.retag("status");
        assertThat(status.text("phase")).isEqualTo("switched");
        assertThat(status.text("damage")).contains("evicted");
        lab.attempt("migrate", STOPPED).expectExit(3);
        lab.retag("recover");

        assertThat(lab.retag("status").number("epoch")).isGreaterThanOrEqualTo(epoch);
        lab.db().call("RPUSH", newName(1, "items"), "since");
        Map<Key, Oracle.Held> live = lab.oracle().contents(Orders.NEW_NAMES);
        migrate(lab);
        lab.oracle().expect(live);
    }

    @Test
    void withNoEvidenceLeftTheOperatorSaysWhichNamesAreLive() {
        cutOver(lab);
        lab.faults().evict("retag:*");

        assertThat(lab.attempt("recover").expectExit(3).text("error")).contains("--live old or --live new");
        lab.retag("recover", "--live", "new");

        lab.retag("cleanup", FAST);
        lab.oracle().expectMoved(before);
    }

    @Test
    void afterForgetNoNewGateHidesTheKeysThatMoved() {
        migrate(lab);
        lab.retag("forget");
        lab.plan(Orders.PLAN.replace("job: " + Orders.JOB, "job: again"));

        Outcome refused = lab.attempt("init").expectExit(3);

        assertThat(refused.findings()).containsExactly("target-exists");
        assertThat(refused.said()).contains("only copy");
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void aWholeJobIsLeftAloneAndAWordAgainstItsGateIsRefused() {
        lab.attempt("recover", "--live", "new").expectExit(3);

        Outcome report = lab.retag("recover");

        assertThat(report.text("phase")).isEqualTo("synced");
        assertThat(report.said()).contains("nothing to recover");
    }

    @Test
    void anEvictedLayoutIsWorkedOutFromTheReceipts() {
        lab.retag("abort", FAST);
        lab.db().bulk(IntStream.range(0, 1000).mapToObj(n -> Db.command("SET", oldName(7, "part" + n), n)));
        run(lab);
        lab.faults().evict("retag:*:layout");
        lab.db().bulk(IntStream.range(0, 1000).mapToObj(n -> Db.command("INCR", oldName(7, "part" + n))));

        assertThat(run(lab).number("copied")).isEqualTo(1000);

        Operator.expectCopied(lab);
    }

    @Test
    void aRunningCommandKeepsTheJobsKeysAndReceiptsWarmOnNodesThatEvict() {
        lab.configure("maxmemory-policy", "allkeys-lru");
        lab.configure("maxmemory", "1gb");
        Key receipts = lab.oracle().ownKeys().stream()
                .filter(key -> key.toString().endsWith(":0"))
                .findFirst()
                .orElseThrow();
        List<Key> keys = List.of(receipts, Key.of("retag:{tenant-42}:history"), Key.of("retag:jobs"));
        lab.follow(FAST);

        keys.forEach(key -> lab.db().call("RESTORE", key, 0, lab.db().call("DUMP", key), "REPLACE", "IDLETIME", 5000));

        Waits.until(
                "the keys to be touched",
                () -> keys.stream().allMatch(key -> lab.db().number("OBJECT", "IDLETIME", key) < 5000));
    }
}
