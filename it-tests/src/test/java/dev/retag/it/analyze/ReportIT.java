package dev.retag.it.analyze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Tools;
import dev.retag.it.lab.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReportIT {
    private static final String HOSTILE = "<script>document.title='owned'</script><img src=x>\033[2J";

    @AutoClose
    final Lab lab = Lab.open();

    @BeforeEach
    void seedKeysNamedLikeMarkup() {
        lab.seed(100);
        lab.db().call("SET", Orders.TAG + HOSTILE, "a stored secret".repeat(100));
        lab.db().call("SET", "{<script>}:1", "a stored secret");
    }

    @Test
    void inABrowserAKeyNamedScriptStaysText() throws Exception {
        Path browser = Tools.require("chromium");
        for (String verb : List.of("analyze", "plan")) {
            Path page = lab.dir().resolve(verb + ".html");
            lab.retag(verb, "--html", page);

            assertThat(open(browser, page))
                    .as(verb)
                    .contains("&lt;script&gt;document.title='owned'&lt;/script&gt;", "<svg", "<circle")
                    .doesNotContain("<script", "<img", "<link", "url(", "://", "a stored secret");
        }
    }

    @Test
    void inATerminalTheVerdictComesFirstAndNoControlCharacterGetsThrough() {
        String analysis = lab.cli("analyze", "--url", lab.url()).expectExit(0).out();
        String dryRun =
                lab.cli("plan", lab.plan(), "--url", lab.url()).expectExit(0).out();

        assertThat(analysis.lines().findFirst().orElseThrow()).contains("{tenant:42} is oversized");
        assertThat(analysis).containsPattern("\\{tenant:42}:order:<id>:note +100 .* string +0%");
        assertThat(dryRun).contains("Rule 1: 400 keys", "unmatched (worth knowing)", "Fix: ");
        assertThat(List.of(analysis, dryRun))
                .allSatisfy(text -> assertThat(text).contains("\\x1b[2J").doesNotContain("\033", "a stored secret"));
    }

    @Test
    void aRefusedPlanStillGetsItsPage() {
        lab.db().call("SET", Orders.newName(7, "head"), "taken");
        Path page = lab.dir().resolve("plan.html");

        lab.attempt("plan", "--html", page).expectExit(3);

        assertThat(page).content().containsSubsequence("<h1>Refused</h1>", "target-exists", "Fix", "<svg");
    }

    /** The page as the browser parsed it. */
    private String open(Path browser, Path page) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                browser.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + Files.createTempDirectory(lab.dir(), "browser"),
                "--dump-dom",
                page.toUri().toString()));
        if (Files.getAttribute(page, "unix:uid").equals(0)) {
            command.add(1, "--no-sandbox");
        }
        Path dom = Files.createTempFile(lab.dir(), "dom", ".html");
        Path log = lab.dir().resolve("browser.log");
        Process process = new ProcessBuilder(command)
                .redirectOutput(dom.toFile())
                .redirectError(log.toFile())
                .start();
        lab.own(process::destroyForcibly);
        assertThat(process.waitFor(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        assertThat(process.exitValue()).as(Files.readString(log)).isZero();
        return Files.readString(dom);
    }
}
