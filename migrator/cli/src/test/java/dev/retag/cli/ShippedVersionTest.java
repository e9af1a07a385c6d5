package dev.retag.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an operator copies must run this release. */
class ShippedVersionTest {
    private static final Path ROOT = Path.of("../..");
    private static final Pattern VERSION = Pattern.compile("(?:retag[:-]|<version>)(\\d+\\.\\d+\\.\\d+)");

    static List<Path> files() throws IOException {
        try (Stream<Path> manifests = Files.list(ROOT.resolve("runbooks/kubernetes"))) {
            return Stream.concat(
                            manifests,
                            Stream.of("runbooks/Dockerfile", "docs/operating.md", "docs/appendix/client-library.md")
                                    .map(ROOT::resolve))
                    .toList();
        }
    }

    private static List<String> versions(Path file) throws IOException {
        return VERSION.matcher(Files.readString(file))
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("files")
    void itNamesTheProjectsVersionAndNoOther(Path file) throws IOException {
        assertThat(versions(file))
                .containsOnly(versions(ROOT.resolve("pom.xml")).get(0));
    }
}
