package dev.retag.cli.args;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HelpTest {
    @ParameterizedTest
    @EnumSource
    void eachCommandsHelpListsItsOptionsAndExamplesThatParse(Verb verb) {
        String page = new Parser(List.of(verb.toString(), "--help"), Map.of()).help();
        assertThat(page).contains(verb.flags().stream().map(Flag::synopsis).toList());
        assertThat(page.lines()).allMatch(line -> line.length() <= 110);
        assertThat(verb.examples()).isNotEmpty().allSatisfy(example -> {
            assertThat(page).contains(example);
            List<String> words = List.of(example.substring("retag ".length()).split(" "));
            assertThat(new Parser(words, Map.of()).arguments().verb()).isEqualTo(verb);
        });
    }

    @Test
    void theOverviewListsEachCommandOnce() {
        String page = Help.overview();
        assertThat(Verb.values()).allSatisfy(verb -> assertThat(page).containsOnlyOnce("\n  " + verb.synopsis() + " "));
    }

    @Test
    void theOverviewShowsTheProcedureOfTheReadme() throws IOException {
        List<String> steps = steps(Help.overview());
        assertThat(steps).hasSize(5).isEqualTo(steps(Files.readString(Path.of("../../README.md"))));
        assertThat(steps)
                .map(step -> new Parser(List.of(step.split(" ")), Map.of())
                        .arguments()
                        .verb())
                .containsExactly(Verb.PROXY, Verb.ANALYZE, Verb.PLAN, Verb.MIGRATE, Verb.FORGET);
    }

    private static List<String> steps(String page) {
        return Pattern.compile("(?m)^(?: +|\\./)retag (\\w+ [-\\w][^#&\\n]*?)[ &]+#")
                .matcher(page)
                .results()
                .map(step -> step.group(1))
                .toList();
    }

    @Test
    void theManualListsEveryCommandAndOptionAndNoOthers() throws IOException {
        String manual = Files.readString(Path.of("../../docs/commands.md"));
        assertThat(firstCells(manual, "[a-z]+( [^`]+)?"))
                .containsAll(Arrays.stream(Verb.values()).map(Verb::synopsis).toList());
        assertThat(firstCells(manual, "--[^`]+"))
                .hasSameElementsAs(
                        Arrays.stream(Flag.values()).map(Flag::synopsis).toList());
    }

    private static List<String> firstCells(String markdown, String shape) {
        return Pattern.compile("(?m)^\\| `(.*?)` \\|")
                .matcher(markdown)
                .results()
                .flatMap(cell -> Arrays.stream(cell.group(1).replace("\\|", "|").split("`, `")))
                .filter(entry -> entry.matches(shape))
                .toList();
    }
}
