package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.conflicts;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.cli.local.LocalCluster;
import dev.retag.client.names.Key;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Waits;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;

/** The cleanup deletes without reading again, and is no point of no return. */
@Execution(ExecutionMode.CONCURRENT)
class CleanupIT {
    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seed() {
        lab.seed(100);
    }

    @Test
    @Tag("every-server")
    void migrateReadsEachOldNameOnceAndRaisesNoDelEventForIt() {
        lab.seedEveryType();
        lab.configure("notify-keyspace-events", "Eg");
        lab.plan(Orders.PLAN + "accept: [notifications]\n");
        Set<String> deleted = ConcurrentHashMap.newKeySet();
        LabNode source = lab.db().home(Orders.TAG);
        Jedis listener = lab.own(new Jedis(LocalCluster.HOST, source.port()));
        CompletableFuture<Void> listening = CompletableFuture.runAsync(
                () -> listener.subscribe(
                        new JedisPubSub() {
                            @Override
                            public void onMessage(String channel, String name) {
                                if (name.equals("end")) {
                                    unsubscribe();
                                }
                                deleted.add(name);
                            }
                        },
                        "__keyevent@0__:del"),
                task -> new Thread(task).start());
        Waits.until("the subscription", () -> source.number("PUBLISH", "__keyevent@0__:del", "retag:begin") > 0);
        Map<Key, Oracle.Held> before = lab.oracle().contents();
        lab.db().primaries().forEach(node -> node.call("CONFIG", "RESETSTAT"));

        assertThat(migrate(lab).number("deleted")).isEqualTo(lab.copies());

        assertThat(lab.calls("dump")).as("each original and each copy").isLessThan(2L * before.size() + 50);
        lab.oracle().expectMoved(before);
        source.call("PUBLISH", "__keyevent@0__:del", "end");
        listening.join();
        assertThat(deleted)
                .anyMatch(name -> name.endsWith(":discarded"))
                .noneMatch(name -> name.startsWith(Orders.TAG));
    }

    @Test
    @Tag("every-server")
    void whatIsWrittenBetweenTheSwitchAndTheCleanupOfOneMigrateStopsIt() {
        lab.seedEveryType();
        Key stream = oldName("s", "events");

        Outcome report = lab.start(
                        step -> {
                            if (step == SwitchStep.RELEASE) {
                                lab.db().call("RPUSH", oldName(1, "items"), "late");
                                lab.db().call("DEL", oldName(2, "items"));
                                lab.db().call("XACK", stream, "shipping", "1-0");
                            }
                        },
                        "migrate",
                        STOPPED,
                        FAST)
                .await()
                .expectExit(4);

        assertThat(conflicts(report)).containsExactly(oldName(1, "items"), oldName(2, "items"), stream);
        assertThat(report.number("deleted")).isZero();
    }

    @Test
    void writesThatRaceWithTheDeletesAreNeverLost() {
        run(lab);
        cutOver(lab);
        Run cleanup = lab.start("cleanup", "--keys-per-second", 250);
        cleanup.until("the deletes", () -> lab.oracle().keys(Orders.OLD_NAMES).size() < 400);

        IntStream.range(0, 100).forEach(order -> {
            lab.db().call("RPUSH", oldName(order, "items"), "late");
            Waits.pause(10);
        });

        cleanup.await().expectExit(0, 4);
        assertThat(lab.db()
                        .bulk(IntStream.range(0, 100)
                                .mapToObj(order -> Db.command("LPOS", oldName(order, "items"), "late"))))
                .doesNotContainNull();
    }

    @Test
    void aFinishedJobIsRolledBackWithItsLaterWritesAndStaysSoThroughAMigrate() {
        migrate(lab);
        lab.db().call("RPUSH", newName(1, "items"), "later");
        lab.db().call("DEL", newName(2, "items"));
        Map<Key, Oracle.Held> live = lab.oracle().contents();

        assertThat(lab.retag("rollback", STOPPED, FAST).text("stage")).isEqualTo("rolled-back");

        assertThat(lab.attempt("migrate", STOPPED).expectExit(3).text("error")).contains("retag cutover");
        lab.retag("abort", FAST);
        assertThat(lab.copies()).isZero();
        assertThat(Oracle.renamed(lab.oracle().contents(), Orders::renamed)).containsOnlyKeys(live.keySet());
        assertThat(lab.db().text("LINDEX", oldName(1, "items"), -1)).isEqualTo("later");
    }

    @Test
    void statusAndForgetNameOldNamesThatAppearAfterTheJob() {
        migrate(lab);
        lab.db().call("SET", oldName(900, "head"), "late");

        assertThat(lab.retag("status").json().required("late_names").toString()).contains("order:900:head");
        assertThat(conflicts(lab.attempt("forget").expectExit(4))).containsExactly(oldName(900, "head"));

        lab.retag("resolve", "--prefer", "old", "--save", lab.dir().resolve("losers"));
        lab.retag("cleanup", FAST);
        lab.retag("forget");
        assertThat(lab.db().text("GET", newName(900, "head"))).isEqualTo("late");
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void anOldNameThatIsDeletedAfterTheCutoverIsAConflictUntilItIsResolved() {
        run(lab);
        cutOver(lab);
        lab.db().call("RPOP", oldName(1, "items"), 3);
        lab.db().call("DEL", oldName(2, "note"));
        lab.db().call("DEL", oldName(3, "head"));
        lab.db().call("DEL", newName(3, "head"));
        lab.db().call("SET", newName(900, "head"), "never had an old name");

        for (int run = 0; run < 2; run++) {
            assertThat(conflicts(lab.attempt("cleanup", FAST).expectExit(4)))
                    .containsExactly(oldName(1, "items"), oldName(2, "note"));
        }
        lab.retag("resolve", "--prefer", "old", "--save", lab.dir().resolve("losers"));
        lab.retag("cleanup", FAST);

        assertThat(lab.copies()).isEqualTo(398);
    }

    @Test
    void aNewNameThatIsDeletedAfterARollbackStopsTheAbort() {
        run(lab);
        cutOver(lab);
        lab.retag("rollback", STOPPED, FAST);
        lab.db().call("DEL", newName(1, "items"));

        assertThat(conflicts(lab.attempt("abort", FAST).expectExit(4))).containsExactly(oldName(1, "items"));
    }

    @Test
    void aCleanupKnowsItsOwnDeletesEvenIfTheJobsStateHasForgottenThem() {
        run(lab);
        cutOver(lab);
        Key state = Key.of("retag:{tenant-42}:state");
        Object beforeTheCleanup = lab.db().call("DUMP", state);
        Run stopped = lab.start("cleanup", "--keys-per-second", 250);
        stopped.until("the deletes", () -> lab.oracle().keys(Orders.OLD_NAMES).size() < 400);
        stopped.stop().expectExit(0, 75);
        lab.db().call("RESTORE", state, 0, beforeTheCleanup, "REPLACE");

        lab.retag("cleanup", FAST);

        assertThat(lab.copies()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 5_000})
    @Tag("every-server")
    void withKeyEventsOffOldNamesAreUnlinkedTogetherHoweverManyKeysStayAmongThem(int staying) {
        lab.db()
                .bulk(IntStream.range(0, staying)
                        .boxed()
                        .flatMap(n -> Stream.of(
                                Db.command("SET", Key.of(Orders.TAG + ":staying:" + n), n),
                                Db.command("SET", oldName(n % 1_000, "more"), n))));
        Map<Key, Oracle.Held> before = lab.oracle().contents();
        long renames = lab.calls("rename");

        assertThat(migrate(lab).number("deleted")).isEqualTo(before.size() - staying);

        lab.oracle().expectMoved(before);
        assertThat(lab.calls("rename") - renames).isLessThan(40);
    }
}
