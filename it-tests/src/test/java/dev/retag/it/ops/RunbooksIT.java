package dev.retag.it.ops;

import static dev.retag.it.lab.Orders.newName;
import static dev.retag.it.lab.Orders.oldName;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Db;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Oracle;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each procedure of the manual and its appendix, followed as an operator would. */
@Execution(ExecutionMode.CONCURRENT)
class RunbooksIT {
    private static final String OPERATING = "docs/operating.md";
    private static final String WITHOUT_A_PROXY = "docs/appendix/without-a-proxy.md";

    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void theClientLibrarySplitLosesNoWriteAndLeavesNothingBehind() throws IOException {
        lab.seed(200);
        var before = lab.oracle().contents();
        try (Runbook book = new Runbook(lab, "docs/appendix/client-library.md", "The procedure")) {
            book.run("run");
            Workload application = lab.gatedWorkload();
            Run follower = book.follow();
            assertThat(book.run("status").out())
                    .contains("is synced (following)", "2 at the gate", "Next: retag cutover ");
            assertThat(book.run("cutover").out()).contains("the new names are live");
            follower.await().expectExit(0);
            application.awaitRound();
            book.run("cleanup");
            application.stop();
            application.expectUnder(Orders::newName);
            application.deleteKeys();
            assertThat(book.run("forget").out()).contains("gone").doesNotContain("old names");
            assertThat(lab.cli("status", lab.plan()).out())
                    .contains("forgotten")
                    .doesNotContain("old names");
        }
        lab.oracle().expectMoved(before);
        assertThat(lab.oracle().ownKeys()).isEmpty();
    }

    @Test
    void hooksSplitTheTag() throws IOException {
        Programs programs = new Programs(lab.dir());
        Path log = lab.dir().resolve("hooks.log");
        programs.script("hold.sh", "echo hold >> '" + log + "'");
        programs.script("switch.sh", "echo \"switch to $RETAG_HOOK_LIVE\" >> '" + log + "'");
        programs.script("release.sh", "echo release >> '" + log + "'");
        lab.seed(100);
        var before = lab.oracle().contents();
        try (Runbook book = new Runbook(lab, WITHOUT_A_PROXY, "With hooks")) {
            book.run("run", "cutover", "cleanup", "forget");
        }
        assertThat(Files.readAllLines(log)).containsExactly("hold", "switch to new", "release");
        lab.oracle().expectMoved(before);
    }

    @Test
    void aShortStopSplitsTheTag() throws IOException {
        lab.seed(100);
        var before = lab.oracle().contents();
        try (Runbook book = new Runbook(lab, WITHOUT_A_PROXY, "With a short stop")) {
            book.follow();
            book.run("cutover", "cleanup", "forget");
        }
        lab.oracle().expectMoved(before);
    }

    @Test
    void dualWritesAreCompletedAndAdopted() throws IOException {
        lab.seed(100);
        lab.db().call("SET", oldName(1, "state"), "paid");
        var before = lab.oracle().contents();
        lab.db().call("SET", newName(1, "state"), "paid");
        lab.db().call("RPUSH", newName(2, "items"), "only the later part");
        lab.plan(Orders.PLAN + "accept: [target-exists]\n");
        try (Runbook book = new Runbook(lab, WITHOUT_A_PROXY, "With dual writes")) {
            assertThat(book.run("verify").out()).containsPattern("Matched +1\n +Missing +399 .*\n +Different +1 ");
            assertThat(book.run("run").out())
                    .contains("1 conflict", newName(2, "items").toString());
            book.run("resolve", "run", "verify");
        }
        lab.retag("migrate", "--writers-stopped");
        lab.oracle().expectMoved(before);
    }

    @Test
    void aFullNodeIsRelievedInWavesWithNoEviction() throws IOException {
        lab.db().bulk(IntStream.range(0, 1500).mapToObj(n -> Db.command("SET", oldName(n, "doc"), "x".repeat(30_000))));
        var before = lab.oracle().contents();
        lab.configure("maxmemory-policy", "allkeys-lru");
        lab.configure("maxmemory", Long.parseLong(lab.db().home(Orders.TAG).info("memory", "used_memory")) * 115 / 100);
        lab.env().put("RETAG_FULL_SPEED", "true");
        long evicted = lab.total("stats", "evicted_keys");
        assertThat(lab.attempt("plan").expectExit(3).findings()).contains("no-room");
        try (Runbook book = new Runbook(lab, OPERATING, "Waves")) {
            book.run("plan", "run");
            Workload application = lab.gatedWorkload();
            assertThat(book.run("cutover").out()).contains("wave 1 of 4");
            assertThat(book.run("migrate").out()).contains("is done");
            application.stop();
            application.expectUnder(Orders::newName);
            application.deleteKeys();
        }
        assertThat(lab.total("stats", "evicted_keys")).isEqualTo(evicted);
        lab.oracle().expectMoved(before);
    }

    @Test
    void aTenantMovesToAClusterWithAnotherPassword() throws IOException {
        lab.seed(100);
        var before = lab.oracle().contents();
        try (Lab target = Lab.open();
                Runbook book = new Runbook(lab, OPERATING, "Moving to another cluster")) {
            book.standIn("redis://tenant-42:6379", target.url());
            target.addUser("mover", "other-secret", "~* &* +@all");
            lab.env().put("RETAG_TARGET_USER", "mover");
            lab.env().put("RETAG_TARGET_PASSWORD", "other-secret");
            lab.env().put("RETAG_WRITERS_STOPPED", "true");
            book.run("plan", "migrate", "forget");
            target.oracle().expect(Oracle.renamed(before, Orders::renamed));
        }
        assertThat(lab.oracle().keys("*")).isEmpty();
    }

    @Test
    void rollingBackKeepsTheWritesMadeSinceTheCutover() throws IOException {
        lab.seed(100);
        var before = lab.oracle().contents();
        lab.retag("run");
        Workload application = lab.gatedWorkload();
        lab.retag("cutover", "--min-clients", 2);
        application.awaitRound();
        try (Runbook book = new Runbook(lab, OPERATING, "Rolling back")) {
            assertThat(lab.cli("status", lab.plan()).out())
                    .containsPattern("\\d{4}-\\d\\d-\\d\\d [\\d:]+ UTC +\\S+@\\S+ +cutover");
            book.run("rollback", "abort");
        }
        application.stop();
        application.expectUnder(Orders::oldName);
        application.deleteKeys();
        lab.oracle().expect(before);
    }

    @Test
    void lateWritesAreSettledAsTheManualSays() throws IOException {
        lab.seed(100);
        lab.retag("run");
        lab.retag("cutover", "--writers-stopped");
        lab.db().call("RPUSH", oldName(1, "items"), "late");
        lab.db().call("SET", oldName(900, "head"), "a late order");
        try (Runbook book = new Runbook(lab, OPERATING, "Conflicts")) {
            assertThat(book.run("cleanup").out())
                    .contains("2 conflicts", oldName(900, "head").toString(), "Next: retag resolve ");
            book.run("resolve", "resolve", "cleanup");
        }
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
        assertThat(lab.db().text("GET", newName(900, "head"))).isEqualTo("a late order");
        assertThat(lab.db().texts("LRANGE", newName(1, "items"), 0, -1)).doesNotContain("late");
        assertThat(lab.dir().resolve("losers.resp")).isNotEmptyFile();
    }

    @Test
    void noProcedureHasCommandsThatNoTestRuns() throws IOException {
        StringBuilder tests = new StringBuilder();
        for (String test : List.of("RunbooksIT", "ProxyRunbookIT", "LeaveProxyIT")) {
            tests.append(Files.readString(Path.of("src/test/java/dev/retag/it/ops", test + ".java")));
        }
        for (String folder : List.of("docs", "runbooks")) {
            try (Stream<Path> files = Files.walk(Programs.CHECKOUT.resolve(folder))) {
                for (Path page :
                        files.filter(file -> file.toString().endsWith(".md")).toList()) {
                    assertThat(Runbook.sections(page).keySet())
                            .as("the procedures of %s", page)
                            .allMatch(heading -> tests.indexOf(", \"" + heading + "\")") >= 0);
                }
            }
        }
    }
}
