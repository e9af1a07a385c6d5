package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Seeds;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Switches of big keys that are written all the time. */
@Execution(ExecutionMode.CONCURRENT)
class HotKeysIT {
    private static final int SIZE = 7_000;
    private static final long SEED = Seeds.of("fuzz.seed");
    private static final Key RANKS = oldName(1, "ranks");

    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();

    @Test
    @Tag("every-server")
    void everyTypeSwitchesBothWaysUnderRandomWritesWithoutBeingReadInTheHold() {
        switchUnderRandomWrites(lab, List.of(BigValue.values()));
    }

    @Test
    void theyDoSoToAnotherClusterToo() {
        List<BigValue> types = new ArrayList<>(List.of(BigValue.values()));
        Collections.shuffle(types, new Random(SEED));
        switchUnderRandomWrites(lab.own(Lab.open()), types.subList(0, Integer.getInteger("fuzz.types", 2)));
    }

    private void switchUnderRandomWrites(Lab target, List<BigValue> types) {
        lab.plan(Orders.PLAN + "accept: [stored-reference, dangling-name]\n");
        Map<Key, Function<Key, List<Object[]>>> writes = new LinkedHashMap<>();
        for (BigValue type : types) {
            HotWrites random = new HotWrites(type, oldName(type, "hot"), SIZE, SEED).atTheEndsOfLists();
            random.fill(db);
            writes.put(oldName(type, "hot"), random::next);
        }
        Object[] where = target == lab ? new Object[0] : new Object[] {"--target-url", target.url()};
        lab.retag("init", where);
        try (HotApplication application = new HotApplication(lab, target, writes)) {
            lab.retag(
                    "run",
                    Stream.concat(Stream.of(flags("--copy-only")), Stream.of(where))
                            .toArray());
            for (String verb : List.of("cutover", "rollback")) {
                AtomicLong scans = new AtomicLong();
                Consumer<SwitchStep> compare = step -> {
                    if (step == SwitchStep.HOLD) {
                        scans.set(scans(target));
                    } else if (step == SwitchStep.COMMIT) {
                        scans.set(scans(target) - scans.get());
                        expectEqualNames(target);
                    }
                };
                Outcome outcome =
                        lab.start(compare, verb, flags("--max-hold", "60s")).await();
                assertThat(outcome.expectExit(0).said()).doesNotContain("copied whole");
                assertThat(scans).hasValue(0);
                application.awaitRounds();
            }
            // The old names have moved on, so only their receipts allow the new ones to go.
            lab.retag("abort", "--full-speed");
        }
        assertThat(target.oracle().keys(Orders.NEW_NAMES)).isEmpty();
        expectNothingLeft();
    }

    /** Some fields expire within a second, and so perhaps between the two readings. */
    private void expectEqualNames(Lab target) {
        Runnable compare = () -> target.oracle()
                .expect(Oracle.renamed(lab.oracle().contents(Orders.OLD_NAMES), Orders::renamed), Orders.NEW_NAMES);
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(compare::run);
    }

    @Test
    void aWriteToTheStandbyNameIsAConflictBeforeDuringAndAfterTheSwitch() {
        HotApplication application = hotRanks();
        db.call("ZADD", newName(1, "ranks"), 1, "foreign");
        assertThat(lab.attempt("cutover", flags("--max-hold", "60s"))
                        .expectExit(3, 4)
                        .said())
                .contains("order:1:ranks");
        assertThat(db.number("ZCARD", newName(1, "ranks"))).isEqualTo(SIZE + 1);
        db.call("ZREM", newName(1, "ranks"), "foreign");

        Consumer<SwitchStep> intrude = step -> {
            if (step == SwitchStep.HOLD) {
                db.call("ZADD", newName(1, "ranks"), 1, "foreign");
            }
        };
        lab.start(intrude, "cutover", flags("--max-hold", "60s")).await().expectExit(3, 4);
        assertThat(db.texts("ZRANGE", newName(1, "ranks"), 0, -1)).containsExactly("foreign");
        db.call("DEL", newName(1, "ranks"));

        lab.retag("cutover", flags("--max-hold", "60s"));
        application.awaitRounds();
        db.call("ZADD", RANKS, 1, "late");
        lab.attempt("cleanup", "--full-speed").expectExit(4);
        assertThat(db.text("ZSCORE", RANKS, "late")).isEqualTo("1");
        expectNothingLeft();
    }

    @Test
    void aWriterOutsideTheGateIsNamed() {
        hotRanks();
        Consumer<SwitchStep> bypass = step -> {
            if (step == SwitchStep.COMMIT) {
                db.call("ZADD", RANKS, 1, "bypassed");
            }
        };
        assertThat(lab.start(bypass, "cutover", flags("--max-hold", "60s"))
                        .await()
                        .expectExit(3)
                        .text("error"))
                .contains(RANKS.toString());
        lab.retag("cutover", flags("--max-hold", "60s"));
        assertThat(db.text("ZSCORE", newName(1, "ranks"), "bypassed")).isEqualTo("1");
    }

    @Test
    @Tag("every-server")
    void theLastExpiringFieldOfAHashMayGoDuringTheHold() {
        assumeTrue(Lab.hasFieldDeadlines(), "this server has no field deadlines");
        Key hash = oldName(1, "sessions");
        db.bulk(IntStream.range(0, SIZE).mapToObj(n -> command("HSET", hash, member(n), member(n))));
        lab.retag("run", flags("--copy-only"));
        HotApplication application = lab.own(new HotApplication(
                lab, lab, Map.of(hash, name -> List.<Object[]>of(command("HINCRBY", name, "visits", 1)))));
        // The server then reclaims the field only when retag reads it, which is inside the hold.
        db.home(hash).call("DEBUG", "SET-ACTIVE-EXPIRE", 0);
        Consumer<SwitchStep> expire = step -> {
            if (step == SwitchStep.SETTLE) {
                db.call("HPEXPIRE", hash, 1, "FIELDS", 1, member(0));
                Waits.until(
                        "the field to expire",
                        () -> db.texts("HKEYS", hash).stream().noneMatch(member(0)::equals));
            }
        };

        lab.start(expire, "cutover", flags("--max-hold", "60s")).await().expectExit(0);

        application.close();
        assertThat(db.number("HEXISTS", newName(1, "sessions"), member(0))).isZero();
        assertThat(db.number("HLEN", newName(1, "sessions"))).isEqualTo(SIZE);
    }

    @Test
    void aKillWhileAShadowStandsLeavesNoConflictAndNoShadow() {
        HotApplication application = hotRanks();
        Spawned runner = lab.spawnToFreezeAt(SwitchStep.HOLD, "cutover", flags("--max-hold", "60s"));
        runner.awaitFrozen();
        assertThat(temporaryKeys()).hasSize(1);
        Waits.until("the server to drop the frozen runner's MONITOR", () -> monitors() == 0);
        runner.kill();

        lab.retag("migrate", flags("--max-hold", "60s"));
        application.close();
        assertThat(db.number("ZCARD", newName(1, "ranks"))).isEqualTo(SIZE);
        assertThat(db.number("EXISTS", RANKS)).isZero();
        expectNothingLeft();
    }

    @Test
    void aNameThatIsStoredInAHotKeyStopsTheCutover() {
        hotRanks();
        db.call("ZADD", RANKS, 1, oldName(2, "head"));
        assertThat(lab.attempt("cutover", flags("--max-hold", "60s"))
                        .expectExit(3)
                        .said())
                .contains("stored-reference");
        expectNothingLeft();
    }

    @Test
    void withoutMonitorAKeyIsCopiedWholeInAHoldThatFitsAndNobodyIsHeldOtherwise() {
        lab.logInAs("mover", "secret", "~* &* +@all -monitor");
        HotApplication application = hotRanks();
        assertThat(lab.retag("plan", "--full-speed").said()).contains("copied whole", "MONITOR");
        List<SwitchStep> steps = new CopyOnWriteArrayList<>();

        Outcome refusal =
                lab.start(steps::add, "cutover", flags("--max-hold", "20ms")).await();

        assertThat(refusal.expectExit(3).text("error")).contains(RANKS.toString(), "MONITOR", "--max-hold");
        assertThat(steps).doesNotContain(SwitchStep.HOLD);
        assertThat(db.number("ZCARD", newName(1, "ranks"))).isEqualTo(SIZE);
        lab.retag("cutover", flags("--max-hold", "60s"));
        application.close();
        lab.retag("cleanup", "--full-speed");
        assertThat(db.number("ZCARD", newName(1, "ranks"))).isEqualTo(SIZE);
    }

    @Test
    void thePlanNamesAKeyWhoseCommandsAreDeniedAndAStreamWhoseCountsAreHidden() {
        BigValue.SORTED_SET.fill(db, RANKS, SIZE, 80);
        BigValue.STREAM.fill(db, oldName(1, "events"), SIZE, 80);
        lab.logInAs("mover", "secret", "~* &* +@all -zrank -asking");
        assertThat(lab.retag("plan", "--full-speed").said())
                .contains("1 cannot be followed", "ZRANK")
                .doesNotContain("commandstats");
        lab.logInAs("other", "secret", "~* &* +@all -monitor -asking");
        assertThat(lab.retag("plan", "--full-speed").said()).contains("2 cannot be followed", "commandstats");
    }

    @Test
    void aSetThatIsPoppedIsNamedByThePlanAndByTheRefusal() {
        Key pool = oldName(1, "pool");
        BigValue.SET.fill(db, pool, SIZE, 80);
        lab.retag("run", flags("--copy-only"));
        lab.own(new HotApplication(lab, lab, Map.of(pool, name -> List.<Object[]>of(command("SPOP", name)))));

        assertThat(lab.retag("plan", "--full-speed", "--traffic", "500ms").said())
                .contains("copied whole", "SPOP");
        assertThat(lab.attempt("cutover", flags("--max-hold", "20ms"))
                        .expectExit(3)
                        .text("error"))
                .contains(pool.toString(), "SPOP");
        expectNothingLeft();
    }

    @Test
    void aBigStreamNeedsNoMonitorBesideSmallKeysThatAreCopiedToItsNode() {
        lab.logInAs("mover", "secret", "~* &* +@all -monitor");
        Key events = oldName(1, "events");
        BigValue.STREAM.fill(db, events, 3 * SIZE, 80);
        AtomicLong turn = new AtomicLong();
        Map<Key, Function<Key, List<Object[]>>> writes = new HashMap<>();
        writes.put(events, name -> List.<Object[]>of(command("XADD", name, "*", "n", 1)));
        writes.put(oldName(1, "count"), name -> List.<Object[]>of(command("INCR", name)));
        writes.put(
                oldName(1, "flag"),
                name -> List.<Object[]>of(
                        turn.incrementAndGet() % 20 < 10 ? command("SET", name, 1) : command("DEL", name)));
        assertThat(db.home(newName(1, "count"))).isEqualTo(db.home(events));
        lab.retag("run", flags("--copy-only"));
        lab.own(new HotApplication(lab, lab, writes));

        for (String verb : List.of("cutover", "rollback")) {
            AtomicLong reads = new AtomicLong();
            Consumer<SwitchStep> count = step -> {
                if (step == SwitchStep.HOLD || step == SwitchStep.COMMIT) {
                    reads.set(lab.calls("xrange") - reads.get());
                }
            };
            assertThat(lab.start(count, verb, flags("--max-hold", "60s"))
                            .await()
                            .expectExit(0)
                            .said())
                    .doesNotContain("copied whole");
            assertThat(reads.get()).as("less than a sweep").isLessThan(150);
        }
    }

    @Test
    void aCutoverAfterARollbackKeepsTheNewNameUntilTheOldOneIsInASnapshot() {
        Lab source = lab.own(Lab.open("--dbfilename", "hot-source.rdb"));
        Lab target = lab.own(Lab.open("--dbfilename", "hot-target.rdb"));
        BigValue.STREAM.fill(source.db(), oldName(1, "events"), SIZE, 80);
        Object[] briefly = flags("--writers-stopped", "--max-hold", "60s", "--retry-for", "300ms");
        source.retag("run", flags("--target-url", target.url()));
        source.retag("cutover", briefly);
        source.retag("rollback", briefly);
        source.faults().snapshot(source.db().primaries());
        source.retag("run", "--full-speed");
        target.faults().snapshot(target.db().primaries());

        assertThat(source.attempt("cutover", briefly).expectExit(75).text("error"))
                .contains(source.db().home(Orders.TAG).address(), "BGSAVE");
        assertThat(target.db().number("XLEN", newName(1, "events"))).isPositive();

        source.faults().snapshot(source.db().primaries());
        source.retag("cutover", briefly);
    }

    /** A sorted set that has been copied, and whose scores then keep rising. */
    private HotApplication hotRanks() {
        db.bulk(IntStream.range(0, SIZE).mapToObj(n -> command("ZADD", RANKS, n, member(n))));
        lab.retag("run", flags("--copy-only"));
        Random random = new Random(SEED);
        return lab.own(new HotApplication(
                lab,
                lab,
                Map.of(RANKS, name -> List.<Object[]>of(command("ZINCRBY", name, 1, member(random.nextInt(SIZE)))))));
    }

    private static String member(int n) {
        return "%060d".formatted(n);
    }

    private static Object[] flags(Object... more) {
        return Stream.concat(Stream.of("--full-speed"), Stream.of(more)).toArray();
    }

    private long scans(Lab target) {
        return Stream.of(lab, target)
                .distinct()
                .mapToLong(each -> each.calls("sscan") + each.calls("zscan") + each.calls("hscan"))
                .sum();
    }

    private long monitors() {
        return db.primaries().stream()
                .flatMap(node -> node.text("CLIENT", "LIST").lines())
                .filter(client -> client.contains("cmd=monitor"))
                .count();
    }

    private List<Key> temporaryKeys() {
        return lab.oracle().ownKeys().stream()
                .filter(key -> key.toString().contains(":temporary"))
                .toList();
    }

    private void expectNothingLeft() {
        assertThat(temporaryKeys()).isEmpty();
        Waits.until("MONITOR to end", () -> monitors() == 0);
    }
}
