package dev.retag.it.rewrite;

import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static dev.retag.it.rewrite.StoredNames.OPEN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Stored names through the commands: rewritten at a cutover, by {@code rewrite}, and back at a rollback. */
@Execution(ExecutionMode.CONCURRENT)
class RewriteIT {
    private static final String STOPPED = "--writers-stopped";
    private static final String ACCEPTING = Orders.PLAN + "accept: [stored-reference]\n";

    @AutoClose
    final Lab lab = Lab.open();

    private final Path log = lab.dir().resolve("hooks.log");

    @BeforeEach
    void rewriteAtFullSpeed() {
        lab.plan(StoredNames.PLAN);
        lab.env().put("RETAG_FULL_SPEED", "true");
    }

    @Test
    void everyKindOfHolderIsRewrittenBothWaysAndNothingElseChanges() {
        StoredNames data = StoredNames.seed(lab, 12_000);
        long names = StoredNames.FIXED_NAMES + 12_000 * StoredNames.NAMES_A_UNIT;

        JsonNode forecast = lab.retag("plan").json().required("stored_names");
        assertThat(forecast.required("names").asLong()).isEqualTo(names);
        assertThat(forecast.required("stop_ms").asLong()).isPositive();
        assertThat(forecast.required("families").get(0).toString())
                .isEqualTo("{\"shape\":\"{tenant:42}:order:<id>:seen\",\"type\":\"hash\",\"keys\":1,\"names\":24001}");

        assertThat(lab.retag("migrate", STOPPED).number("rewritten")).isEqualTo(names);
        lab.oracle().expect(data.asNew());

        assertThat(lab.retag("rollback", STOPPED).number("rewritten")).isEqualTo(names);
        lab.retag("abort");
        lab.oracle().expect(data.asOld());
    }

    @Test
    void hooksSeeOldValuesUntilTheHoldAndNewOnesAtTheSwitch() throws IOException {
        StoredNames data = StoredNames.seed(lab, 3);
        assertThat(lab.cli("plan", lab.plan(), "--url", lab.url()).out())
                .contains("Stored names to rewrite", "30 names in 8 keys", OPEN.toString());
        lab.retag("run");
        data.expectOld(lab);

        lab.start(
                        step -> {
                            if (step == SwitchStep.HOLD_HOOK) {
                                data.expectOld(lab);
                                lab.db().call("SET", Key.of("{tenant:42}:late"), oldName(1, "head"));
                            } else if (step == SwitchStep.SWITCH_HOOK) {
                                assertThat(lab.db().text("GETDEL", Key.of("{tenant:42}:late")))
                                        .isEqualTo(newName(1, "head").toString());
                                data.expectNew(lab);
                            }
                        },
                        "cutover",
                        hooks())
                .await()
                .expectExit(0);
        lab.retag("rollback", hooks());

        data.expectOld(lab);
        assertThat(Files.readAllLines(log))
                .containsExactly("hold old", "switch new", "release new", "hold new", "switch old", "release old");
    }

    @Test
    void aFollowerHasFoundTheHoldersBeforeTheWritersStop() {
        StoredNames data = StoredNames.seed(lab, 3);
        lab.db().call("SREM", OPEN, oldName(1, "head"));
        lab.db().bulk(IntStream.range(0, 300).mapToObj(i -> Db.command("SET", oldName(i, "plain"), i)));
        Run follower = lab.follow();
        lab.db().call("SADD", OPEN, oldName(1, "head"));
        long reads = lab.calls("dump");

        assertThat(lab.retag("cutover", STOPPED).number("rewritten")).isEqualTo(30);

        assertThat(lab.calls("dump") - reads).isLessThan(100);
        follower.await().expectExit(0);
        lab.db().bulk(IntStream.range(0, 300).mapToObj(i -> Db.command("DEL", newName(i, "plain"))));
        data.expectNew(lab);
    }

    @Test
    void whatCannotBeRewrittenIsRefusedByNameBeforeAnythingChangesUntilItIsAccepted() throws IOException {
        lab.db().call("SADD", OPEN, oldName(1, "head"));
        Key events = oldName(1, "events");
        lab.db().call("SET", oldName(1, "head"), "x");
        lab.retag("run");

        // Not even a value that appears as the writers stop gets through.
        Outcome refused = lab.start(
                        step -> {
                            if (step == SwitchStep.HOLD_HOOK) {
                                lab.db().call("XADD", events, "1-1", "about", oldName(2, "head"));
                            }
                        },
                        "cutover",
                        hooks())
                .await()
                .expectExit(3);

        assertThat(refused.said()).contains(events + " holds " + oldName(2, "head") + " in a stream entry");
        assertThat(refused.text("stage")).isEqualTo("synced");
        assertThat(Files.readAllLines(log)).containsExactly("hold old", "release old");
        assertThat(lab.db().texts("SMEMBERS", OPEN)).containsExactly(oldName(1, "head") + "");
        for (String verb : List.of("plan", "run")) {
            assertThat(lab.attempt(verb).expectExit(3).findings()).contains("unrewritable");
        }

        lab.plan(StoredNames.PLAN + "accept:\n  "
                + refused.json().findValues("accept").stream()
                        .flatMap(JsonNode::valueStream)
                        .findFirst()
                        .orElseThrow()
                        .asText()
                + "\n");
        assertThat(lab.retag("cutover", STOPPED).number("rewritten")).isOne();
        assertThat(lab.db().text("XRANGE", newName(1, "events"), "-", "+")).contains(oldName(2, "head") + "");
    }

    @Test
    void itIsRefusedWhileAClientIsLiveAtTheGate() throws IOException {
        StoredNames data = StoredNames.seed(lab, 3);
        lab.retag("run");
        Workload application = lab.gatedWorkload();

        assertThat(lab.attempt("cutover").expectExit(3).said()).contains("run retag rewrite");
        assertThat(lab.attempt("cutover", STOPPED).expectExit(3).said()).contains("live at the gate");
        assertThat(lab.attempt("rewrite", STOPPED).expectExit(3).said()).contains("once every new name is live");
        lab.plan(ACCEPTING);
        lab.retag("cutover", "--max-hold", "60s");
        assertThat(lab.attempt("rewrite").expectExit(3).said()).contains(STOPPED);
        assertThat(lab.attempt("rewrite", STOPPED).expectExit(3).said()).contains("live at the gate");
        assertThat(lab.attempt("rewrite", hooks()).expectExit(3).said()).contains("live at the gate");
        assertThat(Files.readAllLines(log)).containsExactly("hold old", "release old");
        assertThat(lab.db().number("SISMEMBER", OPEN, oldName(1, "head"))).isOne();

        lab.start(step -> stopAt(step, application), "rewrite", hooks()).await().expectExit(0);
        data.expectNew(lab);
    }

    private static void stopAt(SwitchStep step, Workload application) {
        if (step == SwitchStep.HOLD_HOOK) {
            application.stop();
            application.deleteKeys();
        }
    }

    @Test
    void anInterruptedRewriteStopsEverythingElseAndIsFinishedByTheSameCommand() {
        StoredNames data = StoredNames.seed(lab, 3);
        lab.retag("run");

        interruptAfterTheCommit("cutover");
        assertThat(lab.retag("status").text("stage")).isEqualTo("rewriting");
        assertThat(lab.cli("status", lab.plan(), "--url", lab.url()).out()).contains("Next: retag rewrite");
        for (String verb : List.of("cleanup", "cutover", "migrate")) {
            assertThat(lab.attempt(verb).expectExit(3).said()).contains("was interrupted");
        }
        assertThat(lab.retag("cutover", STOPPED).text("stage")).isEqualTo("switched");
        data.expectNew(lab);

        interruptAfterTheCommit("rollback");
        for (String verb : List.of("abort", "rollback")) {
            assertThat(lab.attempt(verb).expectExit(3).said()).contains("run retag rollback " + STOPPED);
        }
        lab.attempt("cutover", STOPPED).expectExit(3);
        assertThat(lab.retag("rollback", STOPPED).text("stage")).isEqualTo("rolled-back");
        data.expectOld(lab);
    }

    private void interruptAfterTheCommit(String verb) {
        lab.start(
                        step -> {
                            if (step == SwitchStep.RELEASE) {
                                throw RetagException.unfinished("Interrupted.");
                            }
                        },
                        verb,
                        STOPPED)
                .await()
                .expectExit(75);
    }

    @Test
    void aRewriteThatIsKilledHalfWayKeepsTheWritersHeldUntilItHasRunAgain() throws IOException {
        StoredNames data = StoredNames.seed(lab, 3_000);
        lab.plan(ACCEPTING);
        lab.retag("migrate", STOPPED);
        long written = lab.calls("lset") + lab.calls("zrem");
        var killed = lab.spawn("rewrite", hooks());
        killed.until("the first write", () -> lab.calls("lset") + lab.calls("zrem") > written);
        killed.kill();

        lab.retag("rewrite", hooks());

        lab.oracle().expect(data.asNew());
        assertThat(Files.readAllLines(log)).endsWith("switch new", "release new");
        assertThat(lab.retag("rewrite", STOPPED).number("rewritten")).isZero();
    }

    @Test
    void aRollbackOrAnAbortThatWouldLeaveNewNamesDanglingIsRefused() {
        lab.seed(3);
        lab.plan(ACCEPTING);
        lab.retag("migrate", STOPPED);
        lab.db().call("HSET", newName(1, "head"), "self", newName(1, "head"));
        lab.db().call("RPUSH", newName(1, "items"), newName(2, "head"));

        Outcome refused = lab.attempt("rollback", STOPPED).expectExit(3);
        assertThat(refused.findings()).containsExactly("dangling-name");
        assertThat(refused.json().at("/findings/0/examples").toString())
                .isEqualTo("[\"" + newName(1, "items") + " holds " + newName(2, "head") + "\"]");
        assertThat(refused.text("stage")).isEqualTo("done");

        lab.plan(Orders.PLAN + "accept: [dangling-name]\n");
        lab.retag("rollback", STOPPED);
        lab.plan(Orders.PLAN);
        assertThat(lab.attempt("abort").expectExit(3).findings()).containsExactly("dangling-name");
        assertThat(lab.copies()).isEqualTo(12);

        lab.plan(StoredNames.PLAN);
        assertThat(lab.retag("rollback", STOPPED).number("rewritten")).isEqualTo(2);
        lab.retag("abort");
        assertThat(lab.db().text("LINDEX", oldName(1, "items"), -1)).isEqualTo(oldName(2, "head") + "");
    }

    @Test
    void aRollbackUndoesTheRewriteCommandWhereverThatLooked() {
        lab.seed(1);
        Key outside = Key.of("work-queue");
        lab.db().call("RPUSH", outside, oldName(0, "head"));
        lab.plan(Orders.PLAN);
        lab.retag("migrate", STOPPED, "--references", "source-tags");

        assertThat(lab.attempt("rewrite", STOPPED).expectExit(3).said()).contains("--references all");
        lab.retag("rewrite", STOPPED, "--references", "all");
        assertThat(lab.db().text("LINDEX", outside, 0)).isEqualTo(newName(0, "head") + "");
        lab.retag("rollback", STOPPED);
        assertThat(lab.db().text("LINDEX", outside, 0)).isEqualTo(oldName(0, "head") + "");
    }

    @Test
    void aRewriteThatCannotFitTheHoldOrHasWavesIsNeverStarted() {
        StoredNames.seed(lab, 3_000);
        assertThat(lab.attempt("run", "--waves", 2).expectExit(2).said()).contains("does not work with waves");
        lab.retag("run");

        Object[] flags = Stream.concat(Stream.of(hooks()), Stream.of("--max-hold", "20ms"))
                .toArray();
        assertThat(lab.attempt("cutover", flags).expectExit(3).said()).contains("Rewriting 15,015 stored names");
        assertThat(log).doesNotExist();
    }

    @Test
    void holdersOnBothClustersAreRewritten() {
        try (Lab other = Lab.open()) {
            lab.db().call("SADD", OPEN, oldName(1, "head"));
            lab.db().call("SET", oldName(1, "head"), oldName(2, "head"));

            lab.retag("migrate", STOPPED, "--target-url", other.url());
            assertThat(lab.db().texts("SMEMBERS", OPEN)).containsExactly(newName(1, "head") + "");
            assertThat(other.db().text("GET", newName(1, "head"))).isEqualTo(newName(2, "head") + "");

            lab.retag("rollback", STOPPED);
            assertThat(lab.db().texts("SMEMBERS", OPEN)).containsExactly(oldName(1, "head") + "");
            assertThat(lab.db().text("GET", oldName(1, "head"))).isEqualTo(oldName(2, "head") + "");
        }
    }

    private Object[] hooks() {
        return Stream.of("hold", "switch", "release")
                .flatMap(hook -> Stream.of("--" + hook + "-cmd", "echo " + hook + " $RETAG_HOOK_LIVE >> '" + log + "'"))
                .toArray();
    }
}
