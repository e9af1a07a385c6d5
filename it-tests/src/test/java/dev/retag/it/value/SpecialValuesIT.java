package dev.retag.it.value;

import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Whole jobs on values that change by themselves, or that retag cannot look into. */
@Tag("every-server")
@Execution(ExecutionMode.CONCURRENT)
class SpecialValuesIT {
    @AutoClose
    final Lab lab = Lab.open();

    final Db db = lab.db();
    final Oracle oracle = lab.oracle();

    @Test
    void fieldsThatExpireThroughoutTheJobCauseNoConflict() {
        assumeTrue(Lab.hasFieldDeadlines(), "needs field deadlines");
        Key big = oldName("big", "sessions");
        BigValue.HASH.fill(db, big, 4000, 200);
        db.bulk(IntStream.range(0, 200).mapToObj(n -> command("HSET", oldName(n, "cart"), "stays", n)));
        Map<Key, Oracle.Held> lasting = oracle.contents();
        long start = System.currentTimeMillis() + 300;
        for (int n = 0; n < 200; n++) {
            for (Key key : List.of(big, oldName(n, "cart"), oldName(n, "fleeting"))) {
                db.call("HSET", key, "goes" + n, n);
                db.call("HPEXPIREAT", key, start + 20L * n, "FIELDS", 1, "goes" + n);
            }
        }

        lab.retag("run", "--full-speed");
        lab.retag("verify", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        lab.retag("rollback", "--writers-stopped", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        lab.retag("migrate", "--writers-stopped", "--full-speed");

        // The digest counts an expired field until its node has reclaimed it, which HEXISTS makes it do.
        Waits.until(
                "the last field to expire",
                () -> oracle.keys("*:fleeting").isEmpty()
                        && db.number("HLEN", newName("big", "sessions")) == 4000
                        && IntStream.range(0, 200)
                                .allMatch(n -> db.number("HEXISTS", newName(n, "cart"), "goes" + n) == 0));
        oracle.expectMoved(lasting);
    }

    @Test
    void aBigHashWhoseFieldsNeverStopExpiringStillMoves() {
        Key sessions = oldName(1, "sessions");
        long start = keepExpiring(sessions);

        lab.retag("run", "--bytes-per-second", "4MB");
        assertThat(lab.retag("verify", "--bytes-per-second", "4MB").number("matched"))
                .isEqualTo(1);
        db.call("HSET", sessions, "f9999", "changed");
        lab.retag("migrate", "--writers-stopped", "--bytes-per-second", "4MB");

        assertThat(oracle.keys("*")).containsExactly(newName(1, "sessions"));
        assertThat(db.text("HGET", newName(1, "sessions"), "f9999")).isEqualTo("changed");
        assertThat(db.texts("HPEXPIRETIME", newName(1, "sessions"), "FIELDS", 2, "f8999", "f9000"))
                .containsExactly("" + (start + 50L * 8999), "-1");
    }

    @Test
    void suchAHashSurvivesAKillWhileItIsAsideAndKeepsALateWrite() {
        Key sessions = oldName(1, "sessions");
        long start = switchWhileExpiring(sessions);
        Spawned cleanup = lab.spawn("cleanup", "--bytes-per-second", "500KB");
        Key aside = awaitAside(sessions, start);
        cleanup.kill();
        db.call("HSET", aside, "f9999", "written just before it was set aside");

        assertThat(lab.attempt("cleanup", "--full-speed").expectExit(4).number("conflicts"))
                .isEqualTo(1);
        assertThat(db.text("HGET", sessions, "f9999")).startsWith("written");
        assertThat(oracle.ownKeys()).doesNotContain(aside);
    }

    @Test
    void aWriteToItsNameWhileItIsAsideIsKeptWithItAndBothAreNamed() {
        Key sessions = oldName(1, "sessions");
        long start = switchWhileExpiring(sessions);
        Run cleanup = lab.start("cleanup", "--bytes-per-second", "500KB");
        Key aside = awaitAside(sessions, start);
        db.call("HSET", sessions, "late", 1);

        assertThat(cleanup.await().expectExit(4).text("error")).contains(sessions.toString(), aside.toString());
        assertThat(db.texts("HKEYS", sessions)).containsExactly("late");
        assertThat(db.number("HEXISTS", aside, "f9999")).isEqualTo(1);
    }

    @Test
    void aLateWriteToAFieldWithADeadlineIsNotMistakenForExpiry() {
        assumeTrue(Lab.hasFieldDeadlines(), "needs field deadlines");
        for (int n = 0; n < 3; n++) {
            db.call("HSET", oldName(n, "cart"), "soon", 1, "later", 1, "never", 1);
            db.call("HPEXPIREAT", oldName(n, "cart"), 4_000_000_000_000L, "FIELDS", 1, "later");
            db.call("HPEXPIRE", oldName(n, "cart"), 1500, "FIELDS", 1, "soon");
        }
        lab.retag("run", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        db.call("HINCRBY", oldName(1, "cart"), "later", 1);
        db.call("HDEL", oldName(2, "cart"), "later");
        Waits.until("expiry", () -> db.number("HEXISTS", oldName(2, "cart"), "soon") == 0);

        assertThat(lab.attempt("cleanup", "--full-speed").expectExit(4).number("conflicts"))
                .isEqualTo(2);
        assertThat(oracle.keys(Orders.OLD_NAMES)).hasSize(3);
    }

    @Test
    void countingAHyperLogLogUnderEitherNameIsNoWrite() {
        db.call("PFADD", oldName(1, "visitors"), "a", "b");
        db.call("PFADD", oldName(2, "visitors"), "c");
        lab.retag("run", "--full-speed");
        db.call("PFCOUNT", newName(1, "visitors"));
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        db.call("PFCOUNT", oldName(2, "visitors"));

        assertThat(lab.retag("cleanup", "--full-speed").number("deleted")).isEqualTo(2);
    }

    @Test
    void aClaimThatOnlyResetsTheIdleTimeReachesTheNewName() {
        BigValue.STREAM.fill(db, oldName(1, "events"), 100, 1);
        lab.retag("run", "--full-speed");
        db.call("XCLAIM", oldName(1, "events"), "billing", "second", 0, "8-1", "JUSTID");

        lab.retag("cutover", "--writers-stopped", "--full-speed");

        assertThat(db.list("XPENDING", newName(1, "events"), "billing", "IDLE", 60_000, "8-1", "8-1", 1))
                .isEmpty();
    }

    @Test
    void unknownTypesMoveAsTheyAreAndTheReportSaysSo() {
        assumeTrue(!Lab.isValkey() && Lab.isAtLeast(8, 8), "needs arrays and vector sets");
        db.call("ARSET", oldName(1, "array"), 1000, "a", 2.5);
        db.bulk(IntStream.range(0, 50)
                .mapToObj(n -> command("VADD", oldName(2, "vectors"), "VALUES", 2, n, 1, "m" + n)));
        db.bulk(IntStream.range(0, 4000)
                .mapToObj(n -> command("VADD", oldName(3, "vectors"), "VALUES", 2, n, 1, "m" + n)));
        String vector = db.text("VEMB", oldName(2, "vectors"), "m7");

        Outcome run = lab.retag("run", "--full-speed");
        assertThat(lab.retag("verify", "--full-speed").number("matched")).isEqualTo(3);
        lab.retag("migrate", "--writers-stopped", "--full-speed");

        assertThat(run.json().required("notes").toString()).contains("3 keys", "does not know");
        assertThat(oracle.keys(Orders.OLD_NAMES)).isEmpty();
        assertThat(db.text("ARGET", newName(1, "array"), 1001)).isEqualTo("2.5");
        assertThat(db.text("VEMB", newName(2, "vectors"), "m7")).isEqualTo(vector);
        assertThat(db.number("VCARD", newName(3, "vectors"))).isEqualTo(4000);
    }

    private long switchWhileExpiring(Key hash) {
        long start = keepExpiring(hash);
        lab.retag("run", "--full-speed");
        lab.retag("cutover", "--writers-stopped", "--full-speed");
        return start;
    }

    /** Valkey reaps fields only every few seconds. Setting a deadline to what it is trips WATCH in the same way. */
    private Key awaitAside(Key hash, long start) {
        Waits.until("the hash to be set aside", () -> {
            db.call("HPEXPIREAT", hash, start + 50L * 8999, "FIELDS", 1, "f8999");
            return db.number("EXISTS", hash) == 0;
        });
        return oracle.ownKeys().stream()
                .filter(key -> key.toString().contains(":aside:"))
                .findFirst()
                .orElseThrow();
    }

    /** Makes a hash that loses a field every 50 ms for minutes to come, and returns when the first one goes. */
    private long keepExpiring(Key hash) {
        assumeTrue(Lab.hasFieldDeadlines(), "needs field deadlines");
        long start = System.currentTimeMillis();
        db.bulk(IntStream.range(0, 10_000).mapToObj(n -> BigValue.HASH.add(hash, n, 100)));
        db.bulk(IntStream.range(0, 9_000)
                .mapToObj(n -> command("HPEXPIREAT", hash, start + 50L * n, "FIELDS", 1, "f" + n)));
        return start;
    }
}
