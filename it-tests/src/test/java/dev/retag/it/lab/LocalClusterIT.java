package dev.retag.it.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.cli.local.LocalCluster;
import dev.retag.cli.local.LocalCluster.Shape;
import dev.retag.cli.local.ServerProgram;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterIT {
    /** Starts a cluster and never closes it. */
    static final class Careless {
        private Careless() {}

        public static void main(String[] args) {
            System.out.println(
                    LocalCluster.start(program(), Shape.PLAIN, new Stop()).url());
            Waits.pause(Waits.PATIENCE.toMillis());
        }
    }

    @TempDir
    Path dir;

    @Test
    void noServerOrFolderOutlivesAJvmThatIsKilled() throws IOException {
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        List<String> main = List.of("-Djava.io.tmpdir=" + temporary, Careless.class.getName());
        try (Spawned jvm = new Spawned(main, List.of(), Map.of(), dir)) {
            Waits.until("the cluster", () -> jvm.said().contains("redis://") || !jvm.isRunning());
            List<ProcessHandle> started = jvm.descendants();
            assertThat(started).as(jvm.said()).hasSizeGreaterThanOrEqualTo(LocalCluster.PRIMARIES);
            assertThat(temporary).isNotEmptyDirectory();

            jvm.kill();

            // A process that has ended but that nobody has collected yet has no command.
            Waits.until(
                    "the servers to end",
                    () -> started.stream()
                            .allMatch(process -> process.info().command().isEmpty()));
            try (Stream<Path> left = Files.list(temporary)) {
                assertThat(left).isEmpty();
            }
        }
    }

    @Test
    void aServerThatCannotStartIsReportedInItsOwnWords() {
        Shape broken = new Shape(0, false, List.of("--no-such-setting", "1"));
        assertThatThrownBy(() -> LocalCluster.start(program(), broken, new Stop()))
                .isInstanceOf(RetagException.class)
                .hasMessageContaining("no-such-setting");
    }

    @Test
    void valkeyOnThePathServesWhereRedisIsMissing() throws IOException {
        Path valkey = Files.writeString(dir.resolve("valkey-server"), "#!/bin/sh\necho Valkey server v=9.1.0\n");
        assertThat(valkey.toFile().setExecutable(true)).isTrue();

        assertThat(ServerProgram.installed(Map.of("PATH", dir.toString())))
                .map(ServerProgram::path)
                .hasValue(valkey);
    }

    @Test
    void aRedisServerVariableThatNamesNoProgramIsAnErrorAndNotIgnored() {
        Map<String, String> env = Map.of("REDIS_SERVER", dir.toString(), "PATH", System.getenv("PATH"));
        assertThatThrownBy(() -> ServerProgram.installed(env)).hasMessageContaining("REDIS_SERVER is " + dir);
    }

    private static ServerProgram program() {
        return ServerProgram.find(System.getenv(), System.err::println);
    }
}
