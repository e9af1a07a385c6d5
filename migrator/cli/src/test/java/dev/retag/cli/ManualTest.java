package dev.retag.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.engine.Exit;
import dev.retag.engine.plan.FindingCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's tables are complete, and every link and page name leads somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of("../..");

    static List<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(ROOT.resolve("README.md"), ROOT.resolve("CHANGELOG.md")));
        pages.addAll(files("docs", ".md"));
        pages.addAll(files("runbooks", ".md"));
        return pages;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileAndAHeading(Path page) throws IOException {
        for (String link : matches(page, "]\\((?!https:)([^)]+)\\)")) {
            String[] parts = link.split("#", -1);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            assertThat(target).as(link).exists();
            if (parts.length > 1) {
                assertThat(matches(target, "(?m)^#+ (.*)"))
                        .as(link)
                        .map(ManualTest::anchor)
                        .contains(parts[1]);
            }
        }
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        assertThat(matches(ROOT.resolve("README.md"), "]\\(([^)#]+)"))
                .map(ROOT::resolve)
                .containsAll(pages().subList(1, pages().size()));
    }

    @Test
    void everyPageThatAMessageOrAManifestNamesExists() throws IOException {
        List<Path> sources = new ArrayList<>(files("runbooks", ""));
        for (String module : List.of("cli", "client", "engine", "proxy", "redis")) {
            sources.addAll(files("migrator/" + module + "/src/main/java", ".java"));
        }
        for (Path source : sources) {
            assertThat(matches(source, "((?:docs|runbooks)/[\\w/-]+\\.md)"))
                    .as("the pages that %s names", source)
                    .allMatch(page -> Files.exists(ROOT.resolve(page)));
        }
    }

    @Test
    void everyExitCodeAndFindingHasItsRow() throws IOException {
        assertThat(matches(ROOT.resolve("docs/commands.md"), "(?m)^\\| (\\d+) \\|"))
                .hasSameElementsAs(Arrays.stream(Exit.values())
                        .map(exit -> Integer.toString(exit.code()))
                        .toList());
        assertThat(matches(ROOT.resolve("docs/findings.md"), "(?m)^\\| `([a-z-]+)` \\|"))
                .hasSameElementsAs(Arrays.stream(FindingCode.values())
                        .map(FindingCode::toString)
                        .toList());
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
    }

    private static List<Path> files(String folder, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
            return files.filter(
                            file -> Files.isRegularFile(file) && file.toString().endsWith(suffix))
                    .toList();
        }
    }

    private static List<String> matches(Path file, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(file))
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
