package dev.retag.it.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive that {@code mvn verify} builds, unpacked outside the checkout. */
class ArchiveIT {
    @TempDir
    static Path dir;

    private static String version;
    private static Path home;

    private final Programs programs = new Programs(dir);

    @BeforeAll
    static void unpack() throws IOException {
        version = matches(Programs.CHECKOUT.resolve("pom.xml"), "<version>(.*)</version>")
                .get(0)
                .group(1);
        Path archive = Programs.CHECKOUT.resolve("migrator/cli/target/retag-" + version + ".tar.gz");
        assumeTrue(Files.exists(archive) || System.getenv("CI") != null, "./mvnw verify builds the archive");
        new Programs(dir).run("tar", "xzf", archive).expectExit(0);
        home = Files.move(dir.resolve("retag-" + version), dir.resolve("a folder"));
    }

    @Test
    void itRunsAnExamplePlanThroughALink() throws IOException {
        Path link = Files.createSymbolicLink(dir.resolve("retag"), home.resolve("bin/retag"));
        try (Lab lab = Lab.open()) {
            lab.seed(100);
            var before = lab.oracle().contents();
            programs.run(
                            link,
                            "migrate",
                            home.resolve("plans/tenant-by-order.yaml"),
                            "--url",
                            lab.url(),
                            "--writers-stopped")
                    .expectExit(0);
            lab.oracle().expectMoved(before);
        }
    }

    @Test
    void itHoldsTheManualTheRunbooksAndCompletion() {
        assertThat(home.resolve("docs/commands.md")).isNotEmptyFile();
        assertThat(home.resolve("runbooks/kubernetes/job.yaml")).content().contains("image: retag:" + version);
        assertThat(home.resolve("completion/retag.bash")).content().contains("complete -o filenames -F _retag retag");
        assertThat(home.resolve("completion/_retag")).content().startsWith("#compdef retag");
    }

    @Test
    void whatTheDockerfileCopiesIsEnoughForItsEntryPoint() throws IOException {
        Path dockerfile = home.resolve("runbooks/Dockerfile");
        String image = dir.resolve("image").toString();
        for (MatchResult copy : matches(dockerfile, "^COPY (\\S+) (\\S+)")) {
            Path destination = Path.of(image + copy.group(2));
            Files.createDirectories(destination.getParent());
            Files.copy(home.resolve(copy.group(1)), destination, StandardCopyOption.COPY_ATTRIBUTES);
        }
        String path = matches(dockerfile, "^ENV PATH=(.*)").get(0).group(1).replace("$PATH", System.getenv("PATH"));
        List<String> command = new ArrayList<>(List.of("env", "PATH=" + image + path));
        for (MatchResult words : matches(dockerfile, "^(?:ENTRYPOINT|CMD) (.*)")) {
            command.addAll(List.of(new ObjectMapper().readValue(words.group(1), String[].class)));
        }
        assertThat(programs.run(command.toArray()).expectExit(0).out()).contains("Usage: retag COMMAND");
        assertThat(matches(dockerfile, "^USER [1-9]")).hasSize(1);
    }

    @Test
    void theClientJarComesWithItsSourcesAndJavadoc() throws IOException {
        String stem = home + "/maven/dev/retag/retag-client/" + version + "/retag-client-" + version;
        try (ZipFile sources = new ZipFile(stem + "-sources.jar");
                ZipFile javadoc = new ZipFile(stem + "-javadoc.jar")) {
            assertThat(sources.getEntry("dev/retag/client/Gate.java")).isNotNull();
            assertThat(javadoc.stream()).anyMatch(entry -> entry.getName().endsWith("dev/retag/client/Gate.html"));
        }
    }

    @Test
    void anotherMavenProjectCanDependOnTheClientJar() throws IOException {
        String snippet = matches(home.resolve("docs/appendix/client-library.md"), "(?s)```xml\n(.*?)```")
                .get(0)
                .group(1);
        Path project = dir.resolve("shop");
        Files.createDirectories(project.resolve("src/main/java"));
        Files.writeString(
                project.resolve("pom.xml"),
                """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>com.example</groupId>
                  <artifactId>shop</artifactId>
                  <version>1</version>
                  <properties><maven.compiler.release>17</maven.compiler.release></properties>
                """ + snippet.replace("file:///opt/retag/", home.toUri().toString()) + "</project>\n");
        Files.writeString(project.resolve("src/main/java/Shop.java"), """
                import dev.retag.client.names.*;

                public class Shop {
                    public static void main(String[] args) {
                        Mapping mapping = Mapping.of(java.util.List.of(), java.util.List.of(new Rule("{a}:<id>", "{a:<id>}")));
                        System.out.print(Mapping.fromJson(mapping.toJson()).forward(Key.of("{a}:7")));
                    }
                }
                """);
        // An empty local repository: the user's own is only read, for the compiler plugin, and never written.
        Path repository = dir.resolve("repository");
        programs.run(
                        Programs.CHECKOUT.resolve("mvnw"),
                        "-B",
                        "-q",
                        "-f",
                        project,
                        "-Dmaven.repo.local=" + repository,
                        "-Dmaven.repo.local.tail=" + System.getProperty("localRepository"),
                        "-Dmaven.repo.local.tail.ignoreAvailability=true",
                        "org.apache.maven.plugins:maven-compiler-plugin:3.16.0:compile")
                .expectExit(0);
        Path jar = repository.resolve("dev/retag/retag-client/" + version + "/retag-client-" + version + ".jar");
        Outcome shop = programs.run(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-cp",
                project.resolve("target/classes") + ":" + jar,
                "Shop");
        assertThat(shop.expectExit(0).out()).isEqualTo("{a:7}");
    }

    private static List<MatchResult> matches(Path file, String pattern) throws IOException {
        return Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(Files.readString(file))
                .results()
                .toList();
    }
}
