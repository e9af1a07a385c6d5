package dev.retag.it.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.cli.text.Shell;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Matches;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Outcome;
import dev.retag.it.lab.Run;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What an operator and their monitoring see of a command. */
class WatchingIT {
    @AutoClose
    final Lab lab = Lab.open();

    @Test
    void metricsAreServedOnLoopbackAndLeftInTheFile() throws IOException {
        lab.seed(500);
        Path file = lab.dir().resolve("retag.prom");
        Run runner = lab.start("run", "--keys-per-second", 20, "--metrics-listen", 0, "--metrics-file", file);
        runner.until("some copies", () -> lab.copies() > 0);
        String served;
        try (InputStream page = URI.create(Matches.all(runner.said(), "(http://127\\.0\\.0\\.1:\\d+/metrics)")
                        .get(0))
                .toURL()
                .openStream()) {
            served = new String(page.readAllBytes(), UTF_8);
        }
        assertThat(served)
                .containsPattern("retag_read_keys_total\\{command=\"run\",retag_job=\"tenant-42\"} [1-9]")
                .containsPattern("retag_running\\S* 1")
                .contains("activity=\"copying\"");
        runner.stop().expectExit(75);
        String kept = Files.readString(file);
        assertThat(kept).containsPattern("retag_running\\S* 0").containsPattern("retag_exit_code\\S* 75");
        String manual = Files.readString(Programs.CHECKOUT.resolve("docs/operating.md"));
        assertThat(Matches.all(kept + served, "# TYPE (\\w+)"))
                .hasSameElementsAs(Matches.all(manual, "`(retag_(?!proxy_)\\w+)`"));
    }

    @Test
    void aTakenMetricsPortIsOnlyAWarning() throws IOException {
        lab.seed(10);
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            assertThat(lab.retag("run", "--metrics-listen", taken.getLocalPort())
                            .err())
                    .contains("warning: Going on without metrics");
        }
    }

    @Test
    void withJsonLogsEveryLineIsJsonEvenFromAHook() throws IOException {
        lab.seed(200);
        Outcome failed = lab.start(
                        "migrate",
                        "--log-format",
                        "json",
                        "--verbose",
                        "--keys-per-second",
                        1500,
                        "--hold-cmd",
                        "echo 'say \"hold\"'; echo trouble >&2",
                        "--switch-cmd",
                        "false",
                        "--release-cmd",
                        "true")
                .await()
                .expectExit(1);
        List<JsonNode> lines = new ArrayList<>();
        for (String line : failed.err().lines().toList()) {
            lines.add(new ObjectMapper().readTree(line));
        }
        assertThat(lines).allMatch(line -> line.path("job").asText().equals("tenant-42") && line.has("time"));
        assertThat(lines)
                .map(line -> line.get("message").asText())
                .contains("say \"hold\"", "trouble", failed.text("error"));
        assertThat(lines)
                .anyMatch(line -> line.path("activity").asText().equals("copying")
                        && line.get("done").isNumber());
    }

    @Test
    void aRefusalNamesItsFindingsOnBothStreams() {
        lab.seed(10);
        lab.db().call("SET", Orders.newName(1, "head"), "someone else's");
        for (String verb : List.of("plan", "run")) {
            Outcome refused = lab.attempt(verb).expectExit(3);
            assertThat(refused.findings()).contains("target-exists");
            assertThat(refused.err()).contains("target-exists").doesNotContain("    at ");
        }
    }

    @Test
    void theNextCommandCanBePastedAndHoldsNoPassword() throws IOException {
        lab.seed(10);
        lab.retag("init");
        lab.logInAs("ops", "hunter2", "~* &* +@all");
        Path plan = Files.copy(lab.plan(), lab.dir().resolve("ana's $plan.yaml"));
        Outcome status = lab.cli("status", plan, "--url", lab.url()).expectExit(0);
        assertThat(status.said()).doesNotContain("hunter2").contains("RETAG_PASSWORD");
        String last = status.out().lines().reduce((earlier, later) -> later).orElseThrow();
        assertThat(last).startsWith("Next: retag run ");
        lab.env().put("RETAG_PASSWORD", "hunter2");
        lab.cli(new Programs(lab.dir())
                        .arguments(last.substring("Next: ".length()))
                        .toArray())
                .expectExit(0);
        assertThat(lab.copies()).isEqualTo(40);
    }

    @Test
    void aTerminalGetsABarThatCtrlCClears() throws IOException {
        Path tmux = Tools.require("tmux");
        lab.seed(1000);
        Programs programs = new Programs(lab.dir());
        String run = Shell.join(List.of(
                programs.retag().toString(), "run", "plan.yaml", "--url", lab.url(), "--keys-per-second", "30"));
        Path session = programs.script("session", "trap : INT\n" + run + "\necho \"exit $?\"\nread -r unused");
        programs.run(tmux, "-S", "tmux", "-f", "/dev/null", "new-session", "-d", "-x", 80, "-y", 30, session)
                .expectExit(0);
        long server = Long.parseLong(programs.run(tmux, "-S", "tmux", "display-message", "-p", "#{pid}")
                .out()
                .strip());
        lab.own(() -> ProcessHandle.of(server)
                .ifPresent(own -> own.descendants().toList().forEach(ProcessHandle::destroyForcibly)));

        String during = awaitScreen(programs, "copying .*\n.*keys/s, .*the limit of 30");
        assertThat(Matches.all(during, "(copying +\\d+% \\[)")).as(during).hasSize(1);
        assertThat(during).containsPattern("\\d+/4000 \\(0:00:\\d\\d / [\\d:?]+\\)");
        programs.run(tmux, "-S", "tmux", "send-keys", "C-c");
        assertThat(awaitScreen(programs, "exit \\d+"))
                .contains("Stopped by a signal.", "exit 75")
                .doesNotContain("% [");
    }

    private static String awaitScreen(Programs programs, String pattern) {
        String[] screen = new String[1];
        Waits.until(pattern + " on the screen", () -> {
            Waits.pause(200);
            screen[0] = programs.run("tmux", "-S", "tmux", "capture-pane", "-p")
                    .expectExit(0)
                    .out();
            return Pattern.compile(pattern).matcher(screen[0]).find();
        });
        return screen[0];
    }
}
