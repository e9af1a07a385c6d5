package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.value.Workbench.COPY;
import static dev.retag.it.value.Workbench.KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.Monitors;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.shadow.LiveKey;
import dev.retag.engine.bigkey.shadow.Shadow;
import dev.retag.engine.bigkey.shadow.ShadowKey;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerClocks;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Seeds;
import dev.retag.it.lab.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes land between any two reads of a shadow, and the server's digest says whether it ends up equal. */
@Tag("every-server")
class ShadowFuzzIT {
    private static final int ROUNDS = Integer.getInteger("fuzz.shadows", 3);
    private static final long SEED = Seeds.of("fuzz.seed");
    private static final int SIZE = 2000;
    private static final int TURNS = 25;

    private static final Command.Fence NO_FENCE = new Command.Fence() {
        @Override
        public long deadline(ServerClocks clocks, ServerNode node) {
            return Long.MAX_VALUE;
        }

        @Override
        public void inDoubt() {}
    };

    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();
    final Workbench bench = new Workbench(lab);
    final Cluster cluster = bench.cluster();
    final LabNode home = db.home(KEY);
    Runnable beforeEachRead = () -> {};

    @ParameterizedTest
    @EnumSource
    void aShadowFollowsRandomWrites(BigValue type) {
        List<String> lost = new ArrayList<>();
        for (long seed = 1000 * SEED; seed < 1000 * SEED + ROUNDS; seed++) {
            HotWrites writes = new HotWrites(type, KEY, SIZE, seed);
            Random random = new Random(seed);
            writes.fill(db);
            beforeEachRead = () -> {
                for (int left = random.nextInt(5) - 2; left > 0; left--) {
                    home.pipeline(writes.next(KEY));
                }
            };
            try (Shadow shadow = shadow()) {
                for (int near = 0; near < TURNS; ) {
                    near += shadow.turn() == Shadow.Lag.FAR ? 0 : 1;
                }
                beforeEachRead = () -> {};
                expectEqual(shadow, "seed " + seed);
            } catch (ShadowLost e) {
                lost.add(seed + ": " + e.getMessage());
            }
        }
        assertThat(lost).as("shadows that gave up").hasSizeLessThanOrEqualTo(ROUNDS / 10);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyThatExpiresAndIsMadeAnewLosesItsShadow(BigValue type) {
        type.fill(db, KEY, 600, 200);
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            db.call("PEXPIRE", KEY, 1);
            Waits.until("the key to expire", () -> db.number("EXISTS", KEY) == 0);
            db.call(type == BigValue.STRING ? command("SETBIT", KEY, 600 * 203 * 8 - 1, 1) : type.add(KEY, 700, 1));
            try {
                expectEqual(shadow, "after the expiry");
                assertThat(type).as("a type that finds every removal").isIn(BigValue.SORTED_SET, BigValue.STREAM);
            } catch (ShadowLost e) {
                assertThat(e).hasMessageContaining("deleted, replaced");
            }
        }
    }

    @Test
    void aCommandWhoseEffectIsHiddenIsNamed() {
        BigValue.SET.fill(db, KEY, 600, 1);
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            db.call("SPOP", KEY);
            assertThatExceptionOfType(ShadowLost.class).isThrownBy(shadow::seal).withMessageContaining("SPOP");
        }
    }

    @Test
    void aMoveThatBlockedBeforeTheShadowBeganIsFoundAtEitherEnd() {
        for (String side : List.of("LEFT", "RIGHT")) {
            db.call("DEL", KEY);
            BigValue.LIST.fill(db, KEY, 600, 1);
            Db blocked = lab.newDb();
            var moved = CompletableFuture.runAsync(() -> blocked.call("BLMOVE", "{a}source", KEY, "LEFT", side, 0));
            Waits.until("the move to block", () -> home.text("CLIENT", "LIST").contains("cmd=blmove"));
            try (Shadow shadow = shadow()) {
                catchUp(shadow);
                db.call("RPUSH", "{a}source", "unseen");
                moved.join();
                expectEqual(shadow, side);
            }
            blocked.close();
        }
    }

    @Test
    void aListOfEqualElementsIsFollowedByCounting() {
        db.bulk(IntStream.range(0, 5000).mapToObj(n -> command("RPUSH", KEY, "token")));
        beforeEachRead = () -> home.pipeline(List.of(command("LPUSH", KEY, "token", "token"), command("RPOP", KEY)));
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            beforeEachRead = () -> {};
            expectEqual(shadow, "tokens");
        }
    }

    @Test
    void aSortedSetThatLosesMostOfItsMembersIsFollowed() {
        BigValue.SORTED_SET.fill(db, KEY, 12_000, 1);
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            db.call("ZREMRANGEBYRANK", KEY, 100, 11_000);
            expectEqual(shadow, "after the removal");
        }
    }

    @Test
    void aStreamIsFollowedWithoutMonitorUnlessItLosesEntriesFarFromItsEnds() {
        BigValue.STREAM.fill(db, KEY, 9000, 1);
        long before = lab.calls("monitor");
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            db.call("XDEL", KEY, "20-1", "8990-1");
            db.call("XACK", KEY, "billing", "100-1");
            expectEqual(shadow, "near the ends");
            assertThat(lab.calls("monitor")).isEqualTo(before);
            db.call("XDEL", KEY, "6500-1");
            expectEqual(shadow, "in the middle");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RENAME", "RESTORE", "COPY", "rebuild", "expiry", "XSETID"})
    void aStreamThatIsRewrittenWithTheSameCountersAndEndsLosesItsShadow(String way) {
        for (boolean monitored : List.of(false, true)) {
            db.call("DEL", KEY);
            home.pipeline(entries(KEY, 1, 3000, 0));
            try (Shadow shadow = shadow()) {
                catchUp(shadow);
                for (int doubts = 0; monitored && doubts < 2; doubts++) {
                    renameAnotherKey();
                    catchUp(shadow);
                }
                assertThat(home.text("CLIENT", "LIST").contains("cmd=monitor")).isEqualTo(monitored);
                rewrite(way);
                assertThatExceptionOfType(ShadowLost.class).isThrownBy(shadow::seal);
            }
            Waits.until("MONITOR to end", () -> !home.text("CLIENT", "LIST").contains("cmd=monitor"));
        }
    }

    /** Changes the last entry but one. */
    private void rewrite(String way) {
        Key twin = Key.of("{a}twin");
        db.call("DEL", twin);
        if (way.equals("RENAME") || way.equals("RESTORE") || way.equals("COPY")) {
            home.pipeline(entries(twin, 1, 3000, 2999));
        }
        switch (way) {
            case "RENAME" -> home.call("RENAME", twin, KEY);
            case "RESTORE" -> home.call("RESTORE", KEY, 0, home.call("DUMP", twin), "REPLACE");
            case "COPY" -> home.call("COPY", twin, KEY, "REPLACE");
            case "XSETID" -> {
                home.call("XTRIM", KEY, "MAXLEN", 0);
                home.call("XSETID", KEY, "2998-1");
                home.pipeline(entries(KEY, 2999, 3000, 2999));
            }
            default -> {
                home.call(way.equals("expiry") ? command("PEXPIRE", KEY, 1) : command("DEL", KEY));
                Waits.until("the key to go", () -> db.number("EXISTS", KEY) == 0);
                home.pipeline(entries(KEY, 1, 3000, 2999));
            }
        }
    }

    private static List<Object[]> entries(Key stream, int first, int last, int odd) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> command("XADD", stream, n + "-1", "f", n == odd ? "b" : "a"))
                .toList();
    }

    private void renameAnotherKey() {
        home.pipeline(List.of(command("SET", "{a}one", 1), command("RENAME", "{a}one", "{a}other")));
    }

    @Test
    void aStreamOutlivesTheRenamesOfOtherKeys() {
        BigValue.STREAM.fill(db, KEY, 9000, 1);
        beforeEachRead = this::renameAnotherKey;
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            expectEqual(shadow, "beside renames");
        }
    }

    @Test
    void aStringThatExpiresAndIsAppendedAnewWithTheSameBeginningIsFollowed() {
        db.call("SET", KEY, "a".repeat(100_000));
        try (Shadow shadow = shadow()) {
            catchUp(shadow);
            db.call("PEXPIRE", KEY, 1);
            Waits.until("the key to expire", () -> db.number("EXISTS", KEY) == 0);
            db.call("APPEND", KEY, "a".repeat(50_000) + "b".repeat(50_000));
            expectEqual(shadow, "after the expiry");
        }
    }

    private Shadow shadow() {
        db.call("DEL", COPY);
        ServerNode node = cluster.topology().owner(KEY.slot());
        Commands disturbed = commands -> {
            beforeEachRead.run();
            return cluster.on(node).callAll(commands);
        };
        CallCounts calls = new CallCounts();
        LiveKey live = new LiveKey(
                disturbed, KEY, () -> new Monitors().watch(cluster, node, KEY), () -> calls.read(cluster, node));
        return Shadow.of(live, new ShadowKey(cluster, plain -> plain, COPY, NO_FENCE, calls), any -> {});
    }

    private static void catchUp(Shadow shadow) {
        while (shadow.turn() == Shadow.Lag.FAR) {}
    }

    /** Fields go on expiring, so a comparison may have to be made again. The shadow is not touched for that. */
    private void expectEqual(Shadow shadow, String what) {
        Fingerprint kept = shadow.seal();
        assertThat(kept).as(what).isNotNull();
        assertThat(shadow.wasWritten()).as(what).isFalse();
        Fingerprint stored = Fingerprint.decode(kept.encode());
        db.call("PERSIST", KEY);
        List<Fingerprint> readings = new ArrayList<>(List.of(bench.dumped(KEY), bench.dumped(COPY)));
        if (!db.text("TYPE", KEY).equals("hash")) {
            readings.add(bench.read(cluster));
        }
        for (Fingerprint read : readings) {
            assertThat(stored.equalsAt(read, System.currentTimeMillis() + 1))
                    .as("%s: %s is %s", what, stored, read)
                    .isTrue();
        }
        if (db.text("TYPE", KEY).equals("hash")) {
            Waits.until(what + " to be equal", () -> held(KEY).equals(held(COPY)));
        } else {
            assertThat(bench.contents(COPY)).as(what).isEqualTo(bench.contents(KEY));
            assertThat(held(COPY)).as(what).isEqualTo(held(KEY));
        }
    }

    private Oracle.Held held(Key key) {
        return lab.oracle().contents(key.toString()).get(key);
    }
}
