package dev.retag.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.engine.RetagException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Runs the shell scripts that sit beside this class. */
final class Scripts {
    private Scripts() {}

    static ProcessBuilder named(String name, List<String> arguments) {
        try (InputStream in = Objects.requireNonNull(Scripts.class.getResourceAsStream(name), name)) {
            List<String> command =
                    new ArrayList<>(List.of("/bin/sh", "-c", new String(in.readAllBytes(), UTF_8), name));
            command.addAll(arguments);
            return new ProcessBuilder(command);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the process ends with exit code 0 in time. If it does not end, it is killed with its children. */
    static boolean succeeds(Process process, Duration limit) {
        try {
            if (process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                return process.exitValue() == 0;
            }
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw RetagException.unfinished("Interrupted while waiting for a local server.");
        }
    }
}
