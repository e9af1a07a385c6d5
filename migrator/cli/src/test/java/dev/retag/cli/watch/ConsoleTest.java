package dev.retag.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.redisson.client.RedisException;
import org.slf4j.LoggerFactory;

class ConsoleTest {
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Console console = new Console(new PrintStream(err, true, UTF_8), false);

    @AfterEach
    void detach() {
        console.detach();
    }

    @Test
    void aCommandGetsTheLogsOfItsOwnThreadsOnly() throws InterruptedException {
        Thread stranger =
                new Thread(() -> LoggerFactory.getLogger("dev.retag.engine").info("another command"));
        console.attach();
        Thread worker =
                new Thread(() -> LoggerFactory.getLogger("dev.retag.engine").warn("this command"));
        stranger.start();
        worker.start();
        stranger.join();
        worker.join();
        assertThat(err.toString(UTF_8)).isEqualTo("warning: this command\n");
    }

    @Test
    void evenVerboseLogsHoldNothingThatRedissonSaid() {
        console.attach();
        console.setVolume(false, true);
        RedisException cause = new RedisException("command: (AUTH), params: [hunter2]");
        LoggerFactory.getLogger("org.redisson.client").error(cause.getMessage());
        console.error("It failed.", new IllegalStateException(cause));
        assertThat(err.toString(UTF_8))
                .contains("retag: It failed.", "Caused by: org.redisson.client.RedisException", "    at ")
                .doesNotContain("hunter2");
    }

    @Test
    void aStackTraceNeedsVerbose() {
        console.error("It failed.", new IllegalStateException("inside"));
        assertThat(err.toString(UTF_8)).isEqualTo("retag: It failed.\n");
    }
}
