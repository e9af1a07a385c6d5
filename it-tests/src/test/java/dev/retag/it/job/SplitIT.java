package dev.retag.it.job;

import static dev.retag.it.job.Operator.FAST;
import static dev.retag.it.job.Operator.STOPPED;
import static dev.retag.it.job.Operator.cutOver;
import static dev.retag.it.job.Operator.expectCopied;
import static dev.retag.it.job.Operator.expectOnlyTheGate;
import static dev.retag.it.job.Operator.migrate;
import static dev.retag.it.job.Operator.phase;
import static dev.retag.it.job.Operator.run;
import static dev.retag.it.lab.Db.command;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Oracle.Held;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job with the writers stopped: its result, and what each phase allows. */
@Execution(ExecutionMode.CONCURRENT)
class SplitIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void everyTypeMovesExactlyAndNothingElseIsTouched() {
        lab.seed(100);
        lab.seedEveryType();
        Map<Key, Held> before = lab.oracle().contents();
        int moving = lab.oracle().keys(Orders.OLD_NAMES).size();

        Outcome copy = lab.retag("run");
        assertThat(copy.number("copied")).isEqualTo(moving);
        assertThat(copy.number("verified")).isEqualTo(moving);
        expectCopied(lab);
        cutOver(lab);

        assertThat(lab.retag("cleanup").number("deleted")).isEqualTo(moving);
        lab.oracle().expectMoved(before);
        expectOnlyTheGate(lab);
    }

    @Test
    void eachPhaseRefusesTheCommandsThatAreUnsafeInIt() {
        lab.seed(10);
        expectRefusals("new", "cutover", "rollback", "cleanup");
        assertThat(lab.oracle().ownKeys()).isEmpty();
        lab.retag("run", "--copy-only");
        expectRefusals("copied", "rollback", "cleanup", "forget");
        run(lab);
        expectRefusals("synced", "cleanup", "forget");
        cutOver(lab);
        expectRefusals("switched", "abort", "forget");
        lab.retag("cleanup");
        expectRefusals("done", "abort");
    }

    @Test
    void aSwitchWithNoWayToHoldTheWritersIsRefusedAndNamesTheWays() {
        lab.seed(10);
        lab.attempt("migrate").expectExit(3);
        assertThat(lab.oracle().ownKeys()).isEmpty();
        run(lab);
        assertThat(lab.attempt("cutover").expectExit(3).text("error")).contains("--min-clients", "--hold-cmd", STOPPED);
        cutOver(lab);
        lab.attempt("rollback").expectExit(3);
        assertThat(phase(lab)).isEqualTo("switched");
    }

    @Test
    void aFinishedJobWritesNothingWhenItsCommandsRunAgain() {
        lab.seed(10);
        migrate(lab);
        long writes = lab.total("persistence", "rdb_changes_since_last_save");

        assertThat(List.of(run(lab), cutOver(lab), lab.retag("cleanup"), migrate(lab)))
                .allMatch(outcome -> outcome.text("phase").equals("done"));
        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
    }

    @Test
    void aForgottenJobIsUndoneByAnotherWithItsRulesExchanged() {
        lab.seed(10);
        Map<Key, Held> before = lab.oracle().contents();
        migrate(lab);
        lab.retag("forget");
        lab.plan("""
                job: back
                rules:
                  - from: "{tenant:42:order:<id>}:<rest*>"
                    to: "{tenant:42}:order:<id>:<rest>"
                """);

        lab.retag("migrate", STOPPED, FAST, "--waves", 2);

        lab.oracle().expect(before);
    }

    @Test
    void changedRulesAreRefusedUntilTheJobIsAborted() {
        lab.seed(10);
        Map<Key, Held> before = lab.oracle().contents();
        String changed = Orders.PLAN.replace("{tenant:42:order:", "{order:");
        run(lab);
        long epoch = lab.retag("status").number("epoch");

        lab.plan(changed);
        for (String verb : List.of("run", "verify", "abort")) {
            assertThat(lab.attempt(verb).expectExit(3).text("error")).contains("other rules");
        }
        lab.plan(Orders.PLAN);
        lab.retag("abort");
        lab.plan(changed);
        run(lab);

        assertThat(lab.retag("status").number("epoch")).isGreaterThan(epoch);
        assertThat(lab.db().text("HGET", Orders.GATE, "plan")).contains("{order:");
        migrate(lab);
        lab.oracle()
                .expect(Oracle.renamed(
                        before, key -> Key.of(Orders.renamed(key).toString().replace("tenant:42:", ""))));
    }

    @Test
    void anAbortRemovesTheCopiesAndReceiptsEvenOfKeysThatHaveSinceChanged() {
        lab.seed(50);
        lab.seedEveryType();
        run(lab);
        lab.db().call("DEL", oldName(1, "head"));
        lab.db().call("RPUSH", oldName(2, "items"), "later");
        Map<Key, Held> kept = lab.oracle().contents();
        kept.keySet().removeAll(lab.oracle().keys(Orders.NEW_NAMES));

        assertThat(lab.retag("abort", FAST).text("phase")).isEqualTo("new");

        lab.oracle().expect(kept);
        expectOnlyTheGate(lab);
        lab.retag("forget");
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void aKeyThatWouldCollideIsRefusedEvenIfItAppearsAfterTheCheck() {
        lab.plan(Orders.PLAN.replace("}:<rest>", "}<rest>"));
        lab.seed(10);
        run(lab);
        lab.db().call("SET", oldName("1}", "x"), "ambiguous");
        Map<Key, Held> before = lab.oracle().contents();

        assertThat(lab.attempt("migrate", STOPPED, FAST).expectExit(3).said()).contains("collision", "order:1}:x");
        lab.oracle().expect(before);
    }

    /** Few keys in many slots, and many keys in few. */
    @ParameterizedTest
    @CsvSource({"500, 1", "500, 4", "5, 1000"})
    void receiptsTakeAtMost64BytesAKeyAnd160ASlot(int orders, int keysEach) {
        lab.db()
                .bulk(IntStream.range(0, orders * keysEach)
                        .mapToObj(n -> command("SET", oldName(n % orders, "part" + n), n, "EX", 86_400)));
        run(lab);

        long slots = lab.oracle().keys(Orders.NEW_NAMES).stream()
                .map(Key::slot)
                .distinct()
                .count();
        long bytes = lab
                .db()
                .bulk(lab.oracle().ownKeys().stream()
                        .filter(key -> key.toString().contains("}:" + Orders.JOB + ":"))
                        .map(key -> command("MEMORY", "USAGE", key, "SAMPLES", 0)))
                .stream()
                .mapToLong(Long.class::cast)
                .sum();
        assertThat(bytes).isPositive().isLessThanOrEqualTo(64L * orders * keysEach + 160 * slots);
    }

    private void expectRefusals(String phase, String... verbs) {
        Map<Key, Held> before = lab.oracle().contents();
        for (String verb : verbs) {
            Outcome refusal =
                    Set.of("cutover", "rollback").contains(verb) ? lab.attempt(verb, STOPPED) : lab.attempt(verb);
            assertThat(refusal.expectExit(3).text("error")).contains(Orders.JOB);
        }
        assertThat(phase(lab)).isEqualTo(phase);
        lab.oracle().expect(before);
    }
}
