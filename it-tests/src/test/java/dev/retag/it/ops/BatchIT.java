package dev.retag.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** retag as a scheduled batch, steered from elsewhere. */
@Execution(ExecutionMode.CONCURRENT)
class BatchIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void sigtermKeepsTheWorkReleasesTheLockAndExits75() {
        lab.seed(500);
        var before = lab.oracle().contents();
        Spawned runner = lab.spawn("run", "--keys-per-second", 20);
        runner.until("some copies", () -> lab.copies() > 20);
        Outcome stopped = runner.terminate().expectExit(75);
        assertThat(stopped.text("error")).contains("signal");
        Outcome status = lab.retag("status");
        assertThat(status.json().get("runners")).isEmpty();
        assertThat(status.number("copied")).isBetween(1L, 1999L);
        int kept = lab.copies();
        assertThat(lab.retag("migrate", "--writers-stopped", "--full-speed").number("copied"))
                .isEqualTo(2000 - kept);
        lab.oracle().expectMoved(before);
    }

    @Test
    void sigtermEndsTheProcessEvenWhileANodeIsSilent() {
        lab.seed(500);
        Spawned runner = lab.spawn("run", "--keys-per-second", 20, "--timeout", "1h");
        runner.until("some copies", () -> lab.copies() > 0);
        lab.faults()
                .freeze(
                        Orders.GATE,
                        () -> assertThat(runner.terminate().expectExit(75).number("exit_code"))
                                .isEqualTo(75));
    }

    @Test
    void anOverlappingRunStepsAsideAndLeavesTheFirstRunning() {
        lab.seed(500);
        Run first = lab.start("run", "--keys-per-second", 10);
        first.until("some copies", () -> lab.copies() > 0);
        lab.attempt("migrate", "--writers-stopped").expectExit(75);
        assertThat(first.isRunning()).isTrue();
        assertThat(lab.retag("status").text("phase")).isEqualTo("copying");
    }

    @Test
    void aFinishedJobIsANoOpFromVariablesAlone() {
        lab.seed(100);
        lab.env()
                .putAll(Map.of(
                        "RETAG_URL",
                        lab.url(),
                        "RETAG_PLAN",
                        lab.plan().toString(),
                        "RETAG_WRITERS_STOPPED",
                        "true",
                        "RETAG_JSON",
                        "1"));
        assertThat(lab.cli("migrate").expectExit(0).number("deleted")).isEqualTo(400);
        long writes = lab.total("persistence", "rdb_changes_since_last_save");
        for (String verb : List.of("migrate", "run", "cutover", "cleanup")) {
            assertThat(lab.cli(verb).expectExit(0).text("phase")).isEqualTo("done");
        }
        assertThat(lab.total("persistence", "rdb_changes_since_last_save")).isEqualTo(writes);
    }

    @Test
    void pauseResumeAndThrottleSteerARunnerElsewhere() {
        lab.seed(500);
        Spawned runner = lab.spawn("run", "--keys-per-second", 10);
        runner.until("some copies", () -> lab.copies() > 0);
        assertThat(lab.retag("pause").text("next")).startsWith("retag resume ");
        runner.until(
                "the pause",
                () -> lab.retag("status")
                        .json()
                        .at("/runners/0/progress/limit")
                        .asText()
                        .startsWith("paused"));
        Waits.pause(500);
        int copied = lab.copies();
        Waits.pause(1000);
        assertThat(lab.copies()).isEqualTo(copied);

        lab.retag("resume");
        runner.until("more copies", () -> lab.copies() > copied);
        // At its first limit, the runner would need longer than this test waits.
        lab.retag("throttle", "--full-speed");
        assertThat(runner.await().expectExit(0).text("phase")).isEqualTo("synced");
        assertThat(lab.retag("status").json().get("history").findValuesAsText("what"))
                .containsSubsequence("pause", "resume", "throttle");
    }

    @Test
    void windowsTooShortForTheWholeJobFinishItWaveByWave() {
        lab.seed(100);
        var before = lab.oracle().contents();
        List<String> nights = new ArrayList<>();
        // Copying and verifying 400 keys at this rate takes 8 s.
        for (int exit = 75; exit != 0; ) {
            assertThat(nights).hasSizeLessThan(20);
            Outcome night = lab.attempt(
                    "migrate", "--writers-stopped", "--waves", 4, "--keys-per-second", 100, "--max-duration", "6s");
            exit = night.expectExit(0, 75).exit();
            nights.add(night.said());
        }
        assertThat(nights).hasSizeGreaterThan(1);
        lab.oracle().expectMoved(before);
    }

    @Test
    void statusListsEveryJobWhenGivenNoPlan() {
        assertThat(lab.cli("status", "--url", lab.url()).expectExit(0).out()).contains("no jobs");
        lab.seed(10);
        lab.retag("run");
        lab.db().call("SET", "{tenant:7}:order:1:head", "x");
        lab.plan(Orders.PLAN.replace("42", "7"));
        lab.retag("migrate", "--writers-stopped");
        JsonNode jobs = lab.cli("status", "--url", lab.url(), "--json")
                .expectExit(0)
                .json()
                .get("jobs");
        assertThat(jobs)
                .map(job -> job.get("job").asText() + " " + job.get("phase").asText())
                .containsExactlyInAnyOrder("tenant-42 synced", "tenant-7 done");
        assertThat(lab.cli("status", "--url", lab.url()).out()).containsPattern("tenant-42 +synced");
    }

    @Test
    void watchingFollowsTheJobUntilItIsDone() {
        lab.seed(100);
        assertThat(lab.attempt("status", "--watch", "--max-duration", "1s")
                        .expectExit(75)
                        .text("error"))
                .isNotEmpty();
        Run watcher = lab.start("status", "--watch");
        lab.retag("run");
        Run listWatcher = lab.startCli("status", "--watch", "--url", lab.url());
        watcher.until("the sync to be seen", () -> watcher.said().contains("is synced"));
        listWatcher.until("the sync to be listed", () -> listWatcher.said().contains("is synced"));
        lab.retag("migrate", "--writers-stopped");
        assertThat(listWatcher.await().expectExit(0).out()).containsPattern("tenant-42 +done");
        assertThat(watcher.await().expectExit(0).text("phase")).isEqualTo("done");
    }
}
