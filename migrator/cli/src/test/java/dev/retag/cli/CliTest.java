package dev.retag.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.engine.Stop;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Command lines that end before any connection is made. */
class CliTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--json",
                "nonsense --json",
                "run --bad --json",
                "run p --waves --json",
                "run no-such.yaml --json"
            })
    void badUsageIsStillOneJsonObject(String line) throws IOException {
        assertThat(run(line)).isEqualTo(2);
        assertThat(json(out).get("exit_code").asInt()).isEqualTo(2);
        assertThat(err.toString(UTF_8))
                .isEqualTo("retag: " + json(out).get("error").asText() + "\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "help run", "run -h", "--version", "completion zsh"})
    void pagesAreOneJsonObjectToo(String line) throws IOException {
        assertThat(run(line + " --json")).isZero();
        assertThat(json(out).size()).isEqualTo(2);
    }

    @Test
    void badUsageIsLoggedAsJsonOnRequest() throws IOException {
        run("run --bad --log-format json");
        assertThat(json(err).get("level").asText()).isEqualTo("error");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "analyze --url redis://ops:hunter2@localhost:port",
                "analyze --url redis:/ops:hunter2",
                "analyze --url redis://ops:hunter2%zz@localhost",
                "status --urll=redis://ops:hunter2@localhost",
                "status redis://ops:hunter2@localhost",
                "redis://ops:hunter2@localhost status",
                "analyze ops:hunter2@localhost",
                "status --timeout redis://ops:hunter2@localhost",
                "status --password hunter2",
                "status --password=hunter2",
                "analyze --password-file hunter2",
                "status -ahunter2"
            })
    void aMisplacedPasswordIsNeverRepeated(String line) {
        assertThat(run(line + " --json --verbose")).isEqualTo(2);
        assertThat(out.toString(UTF_8) + err.toString(UTF_8)).doesNotContain("hunter2");
    }

    @Test
    void versionIsTheBuilds() {
        run("--version");
        assertThat(out.toString(UTF_8)).matches("retag \\d+\\.\\d+\\.\\d+\\S*\n");
    }

    @Test
    void slotShowsTheTagAndSlotOfEachKey() {
        assertThat(run("slot foo {foo}:bar")).isZero();
        assertThat(out.toString(UTF_8)).isEqualTo("""
                   Slot  Tag     Key
                  12182  (none)  foo
                  12182  foo     {foo}:bar

                These keys share a slot, so one command, transaction or script can use them together.
                """);
    }

    @Test
    void aPrefixWithATagDecidesTheSlot() throws IOException {
        run("slot --url unused --json --prefix {foo}: -- --help{bar}\\xff");
        JsonNode key = json(out).at("/keys/0");
        assertThat(key.get("key").asText()).isEqualTo("{foo}:--help{bar}\\xff");
        assertThat(key.get("slot").asInt()).isEqualTo(12182);
    }

    @Test
    void aReportThatCannotBeWrittenIsAFailure() {
        PrintStream closed = new PrintStream(out, true, UTF_8);
        closed.close();
        assertThat(Cli.run(
                        List.of("slot", "a"),
                        Map.of(),
                        closed,
                        new PrintStream(err, true, UTF_8),
                        new Stop(),
                        step -> {}))
                .isEqualTo(1);
        assertThat(err.toString(UTF_8)).contains("Cannot write the report");
    }

    private int run(String line) {
        PrintStream stdout = new PrintStream(out, true, UTF_8);
        return Cli.run(
                List.of(line.split(" ")), Map.of(), stdout, new PrintStream(err, true, UTF_8), new Stop(), step -> {});
    }

    private static JsonNode json(ByteArrayOutputStream stream) throws IOException {
        return new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(stream.toByteArray());
    }
}
