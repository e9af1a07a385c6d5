package dev.retag.it.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ./retag, in a fresh copy of the checkout whose path has a space in it. */
class LauncherIT {
    @TempDir
    static Path home;

    private static Outcome firstLaunches;

    @BeforeAll
    static void launchTwiceAtOnce() throws Exception {
        sh("""
                mkdir 'check out' && cd "$CHECKOUT" &&
                tar cf - retag mvnw .mvn pom.xml */pom.xml migrator/*/pom.xml migrator/*/src/main |
                  (cd "$OLDPWD/check out" && tar xf -)""").expectExit(0);
        Files.createSymbolicLink(home.resolve("link"), Path.of("check out/retag"));
        firstLaunches = sh("./link --version & './check out/retag' --version && wait $!");
    }

    @Test
    void launchesThatOverlapBothWorkAndKeepTheBuildOffStandardOutput() {
        assertThat(firstLaunches.expectExit(0).out().lines()).hasSize(2).allMatch(line -> line.startsWith("retag "));
        assertThat(firstLaunches.err()).contains("building");
    }

    @Test
    void onlyAChangeOfContentsCausesABuild() throws Exception {
        assertThat(sh("touch 'check out/pom.xml' && ./link --version")
                        .expectExit(0)
                        .err())
                .isEmpty();

        Path broken = home.resolve("check out/migrator/client/src/main/java/Broken.java");
        Files.writeString(broken, "class Broken {");
        Outcome failed = sh("./link --version");
        Files.delete(broken);

        assertThat(failed.expectExit(1).err()).contains("Broken.java");
        assertThat(failed.out()).isEmpty();
        assertThat(sh("./link --version").expectExit(0).err()).isEmpty();
    }

    @Test
    void aNonAsciiArgumentSurvivesTheCLocale() throws Exception {
        Outcome slot = sh("LC_ALL=C ./link slot --json \"$(printf 'caf\\303\\251')\"");

        assertThat(slot.expectExit(0).json().at("/keys/0/slot").asInt()).isEqualTo(Db.slot("café"));
    }

    @Test
    void theJvmTakesOverTheLaunchersProcess() throws Exception {
        sh("RETAG_JAVA_OPTS='-Xlog:gc:file=gc-%p.log' ./link --version & wait $! && test -f gc-$!.log")
                .expectExit(0);
    }

    @Test
    void javaOptionsOverrideTheDefaultHeapAndCollector() throws Exception {
        String show = "RETAG_JAVA_OPTS='-XX:+PrintCommandLineFlags %s' ./link --version";

        assertThat(sh(show.formatted("")).err()).contains("MaxHeapSize=268435456", "+UseSerialGC");
        assertThat(sh(show.formatted("-Xmx1g -XX:+UseG1GC")).expectExit(0).err())
                .contains("MaxHeapSize=1073741824", "+UseG1GC");
    }

    @Test
    void aDamagedClassArchiveIsIgnoredWithoutAWord() throws Exception {
        Outcome version = sh("""
                for lib in 'check out'/target/launcher/build.*/lib; do
                  rm -f "$lib/retag.jsa" && echo junk >"$lib/retag.jsa" || exit
                done
                ./link --version""");

        assertThat(version.expectExit(0).said().lines()).hasSize(1);
    }

    private static Outcome sh(String script) throws IOException, InterruptedException {
        Path out = Files.createTempFile(home, "sh", ".out");
        Path err = Files.createTempFile(home, "sh", ".err");
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", script)
                .directory(home.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("CHECKOUT", Path.of("..").toAbsolutePath().toString());
        Process process = builder.start();
        assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("%s ends", script).isTrue();
        return new Outcome(
                List.of(script), process.exitValue(), Files.readString(out, UTF_8), Files.readString(err, UTF_8));
    }
}
