package dev.retag.it.rewrite;

import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.rewrite.StoredNames.OPEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerClocks;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.state.Live;
import dev.retag.engine.storednames.LiveKeys;
import dev.retag.engine.storednames.Rewrite;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rewrite itself, with writes and faults at exact points. The new names are live throughout. */
class HoldersIT {
    @AutoClose
    final Lab lab = Lab.open();

    private final Progress progress = new Progress();
    private final List<Finding> stopped = new ArrayList<>();

    @Test
    void onlyChangedKeysAndHoldersAreReadOnceTheWritersStop() {
        lab.db().bulk(IntStream.range(0, 500).mapToObj(i -> new Object[] {"SET", newName(i, "note"), i}));
        lab.db().call("SADD", OPEN, oldName(1, "head"));
        Rewrite rewrite = prepared();
        lab.db().call("RPUSH", newName(7, "late"), oldName(2, "head"));
        lab.db().call("SET", Key.of("late:{tenant:42}"), oldName(3, "head"));
        long read = progress.snapshot().keysRead();
        long scans = lab.calls("scan");

        rewrite.confirm(Pacer.NONE);

        assertThat(apply(rewrite, () -> {})).isEqualTo(new Rewrite.Result(3, 3));
        assertThat(progress.snapshot().keysRead() - read).isEqualTo(2);
        assertThat(lab.calls("scan")).isEqualTo(scans);
        assertThat(lab.db().text("LINDEX", newName(7, "late"), 0))
                .isEqualTo(newName(2, "head").toString());
    }

    @Test
    void aLostFeedOrNoneMeansANewSearch() {
        Rewrite lost = prepared();
        lab.logInAs("plain", "secret", "~* &* +@all -client");
        Rewrite untracked = prepared();
        lab.faults().resetConnections();
        lab.newDb().call("SADD", OPEN, oldName(1, "head"));
        lost.confirm(Pacer.NONE);
        assertThat(apply(lost, () -> {}).names()).isOne();

        lab.newDb().call("SADD", OPEN, oldName(2, "head"));
        assertThatThrownBy(() -> untracked.requireFeasible(60_000)).hasMessageContaining("Without CLIENT TRACKING");
        untracked.confirm(Pacer.NONE);
        assertThat(apply(untracked, () -> {}).names()).isOne();
    }

    @Test
    void anElementThatChangesBetweenTheReadAndTheWriteIsNotOverwritten() {
        Key string = Key.of("{tenant:42}:string");
        Key list = Key.of("{tenant:42}:list");
        Key hash = Key.of("{tenant:42}:hash");
        Key sorted = Key.of("{tenant:42}:sorted");
        Key retyped = Key.of("{tenant:42}:retyped");
        Key one = oldName(1, "head");
        lab.db().call("MSET", string, one, retyped, one);
        lab.db().call("RPUSH", list, one);
        lab.db().call("HSET", hash, one, "before", "gone", one);
        lab.db().call("SADD", OPEN, one, "other");
        lab.db().call("ZADD", sorted, 1, one);
        AtomicInteger writes = new AtomicInteger();

        apply(prepared(), () -> {
            if (writes.getAndIncrement() == 0) {
                lab.db().call("SET", string, oldName(2, "head"));
                lab.db().call("LPUSH", list, "first");
                lab.db().call("HSET", hash, one, "after");
                lab.db().call("HDEL", hash, "gone");
                lab.db().call("SREM", OPEN, one);
                lab.db().call("ZADD", sorted, 2, one);
                lab.db().call("DEL", retyped);
                lab.db().call("RPUSH", retyped, "plain");
            }
        });

        String renamed = newName(1, "head").toString();
        assertThat(lab.db().text("GET", string)).isEqualTo(newName(2, "head").toString());
        assertThat(lab.db().texts("LRANGE", list, 0, -1)).containsExactly("first", renamed);
        assertThat(lab.db().texts("HGETALL", hash)).containsExactly(renamed, "after");
        assertThat(lab.db().texts("SMEMBERS", OPEN)).containsExactly("other");
        assertThat(lab.db().texts("ZRANGE", sorted, 0, -1, "WITHSCORES")).containsExactly(renamed, "2");
        assertThat(lab.db().texts("LRANGE", retyped, 0, -1)).containsExactly("plain");
        assertThat(stopped).isEmpty();
    }

    @Test
    void aMemberThatAppearsUnderTheNewNameAtTheLastMomentIsKeptAndReported() {
        lab.db().call("ZADD", OPEN, 1, oldName(1, "head"), 2, oldName(2, "head"));

        apply(prepared(), () -> lab.db().call("ZADD", OPEN, 9, newName(1, "head")));

        assertThat(lab.db().texts("ZRANGE", OPEN, 0, -1, "WITHSCORES"))
                .containsExactly(
                        oldName(1, "head") + "", "1", newName(2, "head") + "", "2", newName(1, "head") + "", "9");
        assertThat(stopped)
                .singleElement()
                .satisfies(finding ->
                        assertThat(finding.examples().get(0)).contains(OPEN.toString(), "would become equal"));
    }

    /** The new names sort before the old ones and before the plain members, so each one changes its rank. */
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 499, 1_200})
    void membersOfEqualScoreAreAllRewrittenThoughTheyChangePlaces(int sharing) {
        lab.db()
                .bulk(IntStream.range(0, 3_000)
                        .mapToObj(i -> Db.command(
                                "ZADD",
                                OPEN,
                                i < 100 ? -i : i / sharing,
                                i % 3 == 0 ? "{tenant:42|" + i : oldName(i, "x".repeat(100)))));

        assertThat(apply(prepared(), () -> {}).names()).isEqualTo(2_000);
        assertThat(lab.db().texts("ZRANGE", OPEN, 0, -1))
                .hasSize(3_000)
                .noneMatch(name -> name.startsWith("{tenant:42}"));
    }

    @Test
    void aFailoverHalfWayLeavesNoNameBehind() {
        try (Lab replicated = Lab.withReplicas()) {
            replicated
                    .db()
                    .bulk(IntStream.range(0, 20_000).mapToObj(i -> Db.command("SADD", OPEN, oldName(i, "head"))));
            AtomicInteger scripts = new AtomicInteger();

            apply(prepared(replicated), () -> {
                if (scripts.incrementAndGet() == 20) {
                    replicated.faults().failOver(OPEN);
                }
            });

            assertThat(replicated.newDb().texts("SMEMBERS", OPEN))
                    .hasSize(20_000)
                    .allMatch(name -> name.startsWith("{tenant:42:order:"));
            assertThat(scripts.get()).isGreaterThan(20);
        }
    }

    @Test
    void aWriterThatNeverStopsIsNamed() {
        lab.db().call("SET", OPEN, oldName(0, "head"));
        Rewrite rewrite = prepared();
        AtomicInteger order = new AtomicInteger();
        Runnable write = () -> lab.db().call("SET", OPEN, oldName(order.incrementAndGet(), "head"));

        write.run();
        assertThatThrownBy(() -> rewrite.requireQuiet(Pacer.NONE)).hasMessageContaining("Something wrote " + OPEN);
        assertThatThrownBy(() -> apply(rewrite, write)).hasMessageContaining("Something keeps writing " + OPEN);
    }

    @Test
    void aRunnerThatHasLostItsLockWritesNothing() {
        lab.db().call("SET", OPEN, oldName(0, "head"));
        AtomicInteger asked = new AtomicInteger();
        Command.Fence expired = fence(0, () -> {
            if (asked.incrementAndGet() > 2) {
                throw RetagException.unfinished("taken over");
            }
        });

        assertThatThrownBy(() -> prepared().apply(expired, Pacer.NONE, stopped::add))
                .hasMessage("taken over");
        assertThat(lab.db().text("GET", OPEN)).isEqualTo(oldName(0, "head").toString());
    }

    @Test
    void eachObstacleIsFoundBeforeAnythingChangesAndGoesWithItsValue() {
        Key one = oldName(1, "head");
        lab.db().call("XADD", Key.of("{tenant:42}:stream"), "*", "key", one);
        lab.db().call("SADD", Key.of("{tenant:42}:both"), one, newName(1, "head"));
        lab.db().call("HSET", Key.of("{tenant:42}:fields"), one, 1, newName(1, "head"), 2);
        lab.db()
                .call(
                        "SADD",
                        Key.of("{tenant:42}:mixed"),
                        one + "," + newName(1, "head"),
                        newName(1, "head") + "," + one);
        lab.db().call("HSET", newName(2, "php"), "v", "s:24:\"" + one + "\";");
        lab.db().call("SETRANGE", newName(3, "long"), 9 << 20, " " + one + " ");
        Rewrite rewrite = prepared();

        assertThat(rewrite.finding().orElseThrow().accept())
                .containsExactlyInAnyOrder(
                        Stream.of("stream", "both", "fields", "mixed", "order:<id>:php", "order:<id>:long")
                                .map(rest -> "- unrewritable: \"{tenant:42}:" + rest + "\"")
                                .toArray(String[]::new));

        lab.oracle().keys("*").forEach(key -> lab.db().call("DEL", key));
        rewrite.prepare(Pacer.NONE);
        assertThat(rewrite.finding()).isEmpty();
    }

    @Test
    void aUserWhoMayNotEditAHolderIsRefusedBeforeTheStop() {
        lab.db().call("SADD", OPEN, oldName(1, "head"));
        lab.logInAs("narrow", "secret", "~* &* +@all -lset");

        assertThatThrownBy(() -> prepared().requireFeasible(0)).hasMessageContaining("may not use LSET");
    }

    private Rewrite prepared() {
        return prepared(lab);
    }

    private Rewrite prepared(Lab lab) {
        Cluster cluster = lab.connect();
        Plan plan = PlanFile.read(lab.plan());
        Rewrite rewrite = lab.own(new Rewrite(
                plan,
                LiveKeys.of(new ClusterPair(cluster, cluster), plan.mapping(), SearchScope.SOURCE_TAGS, SlotSet.ALL),
                Live.NEW,
                progress));
        rewrite.prepare(Pacer.NONE);
        return rewrite;
    }

    /** {@code beforeWrite} runs between each read and the write that follows it. */
    private Rewrite.Result apply(Rewrite rewrite, Runnable beforeWrite) {
        return rewrite.apply(fence(Long.MAX_VALUE >> 16, beforeWrite), Pacer.NONE, stopped::add);
    }

    private static Command.Fence fence(long deadline, Runnable asked) {
        return new Command.Fence() {
            @Override
            public long deadline(ServerClocks clocks, ServerNode node) {
                asked.run();
                return deadline;
            }

            @Override
            public void inDoubt() {}
        };
    }
}
