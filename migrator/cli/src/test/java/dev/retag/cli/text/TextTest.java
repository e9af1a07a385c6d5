package dev.retag.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
    @ParameterizedTest
    @CsvSource({"0,0 B", "1023,1023 B", "1536,1.5 KB", "1048575,1.0 MB", "125829120,120 MB", "-2048,-2.0 KB"})
    void sizesUseTheLargestUnitThatFits(long bytes, String text) {
        assertThat(Units.size(bytes)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({
        "85,85 ms",
        "4000,4 s",
        "4240,4.2 s",
        "59900,1 min",
        "185000,3 min 5 s",
        "7800000,2 h 10 min",
        "90000000,1 d 1 h"
    })
    void durationsShowTwoUnitsAtMost(long millis, String text) {
        assertThat(Units.duration(millis)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"0,0%", "0.00001,<0.1%", "0.042,4.2%", "0.5,50%", "0.9999,>99%", "1,100%"})
    void aShareNeverRoundsToNoneOrAll(double share, String text) {
        assertThat(Units.percent(share)).isEqualTo(text);
    }

    @Test
    void tablesAlignTextLeftAndNumbersRight() {
        Table table =
                new Table("Tag", ">Keys").row("tenant:42", Units.count(20000)).row("a", 7);
        assertThat(new Text().table(table).toString().lines())
                .containsExactly("  Tag          Keys", "  tenant:42  20,000", "  a               7");
    }

    @Test
    void paragraphsWrapUnderTheirLeadAndNeverSplitAWord() {
        String word = "x".repeat(150);
        assertThat(new Text()
                        .paragraph("Fix: ", "use " + word + " instead")
                        .toString()
                        .lines())
                .containsExactly("Fix: use", "     " + word, "     instead");
    }

    @Test
    void controlCharactersNeverReachTheTerminal() {
        assertThat(new Text().line("a\033[2J\nb").toString()).isEqualTo("a\\x1b[2J\\x0ab\n");
    }

    @Test
    void aShellReadsQuotedWordsBackAsTheyWere() throws IOException {
        List<String> words = List.of("plan.yaml", "my plan's.yaml", "{tenant:42}:*", "$HOME", "~", "", "a\\xff", "#1");
        Process shell = new ProcessBuilder("sh", "-c", "printf '%s\\n' " + Shell.join(words)).start();
        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8).lines())
                .isEqualTo(words);
    }
}
