package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class BigKeysIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();
    final Oracle oracle = lab.oracle();

    @Test
    @Tag("every-server")
    void everyBigTypeMovesAndAppearsOnlyWhenWhole() {
        Map<BigValue, Long> lengths = new EnumMap<>(BigValue.class);
        for (BigValue type : BigValue.values()) {
            type.fill(db, oldName(type, "big"), 5000, 300);
            lengths.put(type, type.length(db, oldName(type, "big")));
            db.call("PEXPIREAT", oldName(type, "big"), 4_100_000_000_000L);
        }
        Map<Key, Oracle.Held> before = oracle.contents();

        Run run = lab.start("migrate", "--writers-stopped", "--full-speed");
        while (run.isRunning()) {
            for (BigValue type : BigValue.values()) {
                assertThat(type.length(db, newName(type, "big"))).as("%s", type).isIn(0L, lengths.get(type));
            }
            Waits.pause(2);
        }

        run.await().expectExit(0);
        oracle.expectMoved(before);
        assertThat(temporaryKeys()).isEmpty();
    }

    @Test
    void verifyFindsOneChangedElementOfEveryBigTypeAndCleanupKeepsIt() {
        for (BigValue type : BigValue.values()) {
            type.fill(db, oldName(type, "big"), 3000, 300);
        }
        lab.retag("run", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        db.call("SETRANGE", oldName(BigValue.STRING, "big"), 700_000, "late");
        db.call("LSET", oldName(BigValue.LIST, "big"), 1500, "late");
        db.call("SPOP", oldName(BigValue.SET, "big"));
        db.call(
                "ZINCRBY",
                oldName(BigValue.SORTED_SET, "big"),
                1e-9,
                db.list("ZRANGE", oldName(BigValue.SORTED_SET, "big"), 9, 9));
        db.call("HSET", oldName(BigValue.HASH, "big"), "f2999", "late");
        db.call("XACK", oldName(BigValue.STREAM, "big"), "billing", "500-1");
        Map<Key, Oracle.Held> both = oracle.contents();

        assertThat(lab.attempt("verify", "--full-speed").expectExit(4).number("different"))
                .isEqualTo(6);
        assertThat(lab.attempt("cleanup", "--full-speed").expectExit(4).number("conflicts"))
                .isEqualTo(6);
        oracle.expect(both);
    }

    @Test
    void aRollbackCarriesBackWhatWasWrittenToBigKeys() {
        for (BigValue type : BigValue.values()) {
            type.fill(db, oldName(type, "big"), 3000, 300);
        }
        lab.retag("run", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        for (BigValue type : BigValue.values()) {
            db.call(type.add(newName(type, "big"), 9999, 10));
        }
        Map<Key, Oracle.Held> live = oracle.contents(Orders.NEW_NAMES);

        lab.retag("rollback", "--writers-stopped", "--full-speed");

        assertThat(Oracle.renamed(oracle.contents(Orders.OLD_NAMES), Orders::renamed))
                .isEqualTo(live);
    }

    @Test
    void keysLargerThanTheHeapMove() {
        BigValue.LIST.fill(db, oldName(1, "log"), 2200, 32 << 10);
        db.call("SETRANGE", oldName(2, "bitmap"), 70 << 20, "end");
        Map<Key, Oracle.Held> before = oracle.contents();
        lab.env().put("_JAVA_OPTIONS", "-Xmx48m");

        Outcome outcome =
                lab.spawn("migrate", "--writers-stopped", "--full-speed").await();

        assertThat(outcome.expectExit(0).err()).contains("-Xmx48m");
        oracle.expectMoved(before);
    }

    @Test
    @Tag("every-server")
    void keysLargerThanAnyCommandMayBeMove() {
        BigValue.HASH.fill(db, oldName(1, "index"), 3000, 1000);
        BigValue.STRING.fill(db, oldName(2, "blob"), 3000, 1000);
        Map<Key, Oracle.Held> before = oracle.contents();
        lab.configure("proto-max-bulk-len", "1mb");
        lab.configure("client-query-buffer-limit", "1mb");

        lab.retag("migrate", "--writers-stopped", "--full-speed");

        oracle.expectMoved(before);
    }

    @Test
    void aKeyThatNeverStandsStillIsNotTornAndMovesOnceItDoes() {
        Key ring = oldName(1, "ring");
        db.bulk(IntStream.range(0, 20_000).mapToObj(n -> command("RPUSH", ring, "%0100d".formatted(n))));

        Run run = lab.start("run", "--bytes-per-second", "20MB");
        Waits.until("the run to end although the key keeps changing", () -> {
            for (int turn = 0; turn < 200 && run.isRunning(); turn++) {
                db.call("RPOPLPUSH", ring, ring);
                Waits.pause(1);
            }
            return !run.isRunning();
        });

        run.await().expectExit(0);
        List<String> copied = db.texts("LRANGE", newName(1, "ring"), 0, -1);
        assertThat(copied.stream().distinct().count()).isEqualTo(copied.size()).isIn(0L, 20_000L);
        assertThat(temporaryKeys()).isEmpty();
        Map<Key, Oracle.Held> before = oracle.contents(Orders.OLD_NAMES);
        lab.retag("migrate", "--writers-stopped", "--full-speed");
        oracle.expectMoved(before);
    }

    @Test
    void noTemporaryKeyOutlivesAKillAndARerun() {
        BigValue.LIST.fill(db, oldName(1, "log"), 8000, 1000);
        Map<Key, Oracle.Held> before = oracle.contents();
        Spawned runner = lab.spawn("run", "--bytes-per-second", "1MB");
        Waits.until("the copy to begin", () -> !temporaryKeys().isEmpty());
        runner.kill();
        assertThat(temporaryKeys()).hasSize(1);
        assertThat(lab.copies()).isZero();

        lab.retag("migrate", "--writers-stopped", "--full-speed");

        assertThat(temporaryKeys()).isEmpty();
        oracle.expectMoved(before);
    }

    @Test
    void aNameStoredDeepInABigKeyStopsTheCutover() {
        BigValue.SET.fill(db, oldName(1, "related"), 5000, 300);
        db.call("SADD", oldName(1, "related"), oldName(2, "head"));

        assertThat(lab.attempt("plan", "--full-speed").expectExit(3).findings()).contains("stored-reference");
        assertThat(lab.attempt("migrate", "--writers-stopped", "--full-speed")
                        .expectExit(3)
                        .said())
                .contains("stored-reference");
        assertThat(db.number("SCARD", oldName(1, "related"))).isEqualTo(5001);
    }

    @Test
    void aStreamThatChunksCannotRebuildMovesWholeOrIsRefusedByName() {
        for (int order = 1; order <= 2; order++) {
            BigValue.STREAM.fill(db, oldName(order, "events"), order == 1 ? 1000 : 20_000, 1000);
            db.call(
                    "XADD",
                    oldName(order, "events"),
                    "*",
                    IntStream.range(0, 5000).boxed().toList());
        }
        Map<Key, Oracle.Held> before = oracle.contents("*:order:1:*");

        assertThat(lab.attempt("run", "--full-speed").expectExit(3).said()).contains("big-key", "order:2:events");
        assertThat(temporaryKeys()).isEmpty();
        db.call("DEL", oldName(2, "events"));
        lab.retag("migrate", "--writers-stopped", "--full-speed");

        oracle.expectMoved(before);
    }

    private List<Key> temporaryKeys() {
        return oracle.ownKeys().stream()
                .filter(key -> key.toString().contains(":temporary"))
                .toList();
    }
}
