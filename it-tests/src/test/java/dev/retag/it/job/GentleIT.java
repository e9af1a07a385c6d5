package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What retag costs the servers, whatever the keys and whatever happens to retag. */
@Execution(ExecutionMode.CONCURRENT)
class GentleIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    @Tag("every-server")
    void theServersDropTheFeedsOfAFrozenRunnerWhichThenVerifiesAgain() {
        lab.seed(20);
        Spawned follower = lab.spawn("run", "--follow");
        lab.awaitSync(follower);

        follower.freeze();
        Waits.until("the feeds to be dropped", () -> lab.total("clients", "tracking_clients") == 0);
        lab.db().call("RPUSH", oldName(1, "items"), "unseen");
        follower.thaw();

        follower.until(
                "the write",
                () -> lab.db().text("LINDEX", newName(1, "items"), -1).equals("unseen"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"+@all", "+@all -memory"})
    void oneHugeFieldAmongManySmallOnesMakesAKeyBig(String rights) {
        lab.logInAs("retag", "pw", "~* &* " + rights);
        List<Key> keys =
                IntStream.range(0, 5).mapToObj(order -> oldName(order, "doc")).toList();
        for (Key key : keys) {
            lab.db()
                    .call(
                            "HSET",
                            key,
                            "body",
                            Operator.noise(1 << 20, 1),
                            IntStream.range(0, 2000).boxed().toList());
        }
        Map<Key, Oracle.Held> before = lab.oracle().contents();

        assertThat(LongStream.of(KeyStats.sizes(lab.connect(), keys))).allMatch(size -> size > Dump.BIG);
        migrate(lab);

        lab.oracle().expectMoved(before);
    }

    @Test
    @Tag("every-server")
    void onNodesThatEvictACopyKeepsItsOriginalsRank() {
        lab.configure("maxmemory-policy", "allkeys-lfu");
        lab.configure("maxmemory", "1gb");
        lab.db().call("SET", oldName(1, "hot"), "x".repeat(5000));
        lab.db()
                .call(
                        "RESTORE",
                        oldName(1, "hot"),
                        0,
                        lab.db().call("DUMP", oldName(1, "hot")),
                        "REPLACE",
                        "FREQ",
                        200);
        run(lab);
        assertThat(lab.db().number("OBJECT", "FREQ", newName(1, "hot"))).isBetween(190L, 210L);

        lab.db().call("APPEND", oldName(1, "hot"), "y");
        run(lab);
        assertThat(lab.db().number("OBJECT", "FREQ", newName(1, "hot"))).isBetween(190L, 210L);
    }

    @Test
    @Tag("every-server")
    void whereReadsLeaveItAloneACopyKeepsItsIdleTimeToo() {
        assumeTrue(Lab.isAtLeast(7, 2), "CLIENT NO-TOUCH needs Redis 7.2");
        lab.configure("maxmemory-policy", "allkeys-lru");
        lab.configure("maxmemory", "1gb");
        lab.db().call("SET", oldName(1, "cold"), "x");
        lab.db()
                .call(
                        "RESTORE",
                        oldName(1, "cold"),
                        0,
                        lab.db().call("DUMP", oldName(1, "cold")),
                        "REPLACE",
                        "IDLETIME",
                        9000);

        migrate(lab);

        assertThat(lab.db().number("OBJECT", "IDLETIME", newName(1, "cold"))).isGreaterThanOrEqualTo(8990);
    }

    @Test
    void aForeignWriteToANewNameThatRetagWroteInTheSameHoldStopsTheSwitch() {
        lab.seed(5);
        run(lab);

        Outcome report = lab.start(
                        step -> {
                            if (step == SwitchStep.HOLD) {
                                lab.db().call("RPUSH", oldName(1, "items"), "last");
                            } else if (step == SwitchStep.REPLICATE) {
                                lab.db().call("RPUSH", newName(1, "items"), "foreign");
                            }
                        },
                        "cutover",
                        STOPPED,
                        FAST)
                .await()
                .expectExit(4);

        assertThat(Operator.conflicts(report)).containsExactly(oldName(1, "items"));
    }

    @Test
    void stoppedWritersAreReportedToWaitForTheWholeCommand() {
        lab.seed(50);
        run(lab);

        Outcome report = lab.retag("cutover", STOPPED, "--keys-per-second", 100);

        assertThat(report.number("hold_ms")).isGreaterThan(1500);
    }

    @Test
    void initCreatesTheGateAndNothingElse() {
        lab.seed(5);

        assertThat(lab.retag("init", "--client-lease", "7s").text("phase")).isEqualTo("new");
        lab.retag("init");

        assertThat(lab.copies()).isZero();
        assertThat(lab.db().texts("HMGET", Orders.GATE, "epoch", "lease_ms")).containsExactly("1", "7000");
        assertThat(migrate(lab).number("copied")).isEqualTo(20);
    }
}
