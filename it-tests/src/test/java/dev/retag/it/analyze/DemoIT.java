package dev.retag.it.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Spawned;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo as a process of its own, in an empty working directory. */
class DemoIT {
    @TempDir
    Path folder;

    private Process demo;

    @AfterEach
    void endTheDemo() {
        demo.destroyForcibly();
    }

    @Test
    void theDemoEvensTheClusterLosesNothingAndLeavesOnlyItsReport() throws Exception {
        List<ProcessHandle> servers = startUntil("2/5");

        Outcome outcome = await().expectExit(0);

        assertThat(outcome.number("writes_acknowledged")).isGreaterThan(100);
        assertThat(outcome.number("writes_lost")).isZero();
        assertThat(outcome.number("errors")).isZero();
        JsonNode report = outcome.json();
        assertThat(report.get("independent")).hasSize(2);
        assertThat(report.get("skew_before").asDouble()).isGreaterThan(2.5);
        assertThat(report.get("skew_after").asDouble()).isLessThan(1.2);
        assertThat(report.get("nodes")).hasSize(3);
        assertThat(folder.resolve("retag-demo.html")).content().contains("<svg", "Writes lost");
        assertThat(servers).noneMatch(ProcessHandle::isAlive);
    }

    @Test
    void aSignalInTheMiddleOfTheSplitLeavesNothingRunning() throws Exception {
        List<ProcessHandle> servers = startUntil("5/5");

        demo.destroy();

        assertThat(await().expectExit(75).said()).doesNotContain("Exception");
        assertThat(servers).noneMatch(ProcessHandle::isAlive);
    }

    /** Returns the processes that the demo has started by that step. */
    private List<ProcessHandle> startUntil(String step) throws IOException {
        List<String> command = new ArrayList<>(Spawned.javaForRetag());
        command.addAll(List.of("dev.retag.cli.Main", "demo", "--json"));
        demo = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile())
                .start();
        Waits.until("step " + step, () -> !demo.isAlive() || said("err").contains(step));
        List<ProcessHandle> started = demo.descendants().toList();
        assertThat(started).as(said("err")).hasSizeGreaterThanOrEqualTo(3);
        return started;
    }

    private Outcome await() throws IOException, InterruptedException {
        assertThat(demo.waitFor(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
        return new Outcome(List.of("demo"), demo.exitValue(), said("out"), said("err"));
    }

    private String said(String stream) throws IOException {
        return Files.readString(folder.resolve(stream));
    }
}
