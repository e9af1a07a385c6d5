package dev.retag.it.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionTimeoutException;

/** A retag command running as a process of its own, which signals can reach. */
public final class Spawned implements Running {
    private final List<String> arguments;
    private final Path out;
    private final Path err;
    private final Process process;

    Spawned(List<String> mainClass, List<String> arguments, Map<String, String> env, Path dir) {
        this.arguments = arguments;
        List<String> command = new ArrayList<>(javaForRetag());
        command.addAll(mainClass);
        command.addAll(arguments);
        try {
            out = Files.createTempFile(dir, "retag-", ".out");
            err = Files.createTempFile(dir, "retag-", ".err");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(out.toFile())
                    .redirectError(ProcessBuilder.Redirect.appendTo(err.toFile()));
            builder.environment().keySet().removeIf(name -> name.startsWith("RETAG_"));
            builder.environment().putAll(env);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The command that starts a JVM on the tests' class path; a main class goes after it. */
    public static List<String> java() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"));
    }

    /** The same, on the jar that ships where the build has made it. That also starts sooner than the tests' many jars. */
    public static List<String> javaForRetag() {
        List<String> command = new ArrayList<>(java());
        String jar = System.getProperty("it.jar");
        if (jar != null) {
            command.set(
                    command.size() - 1,
                    jar + File.pathSeparator + Path.of("target", "test-classes").toAbsolutePath());
            command.addAll(1, ClassArchive.optionsFor(jar));
        }
        return command;
    }

    @Override
    public boolean isRunning() {
        return process.isAlive();
    }

    @Override
    public String said() {
        return read(out) + read(err);
    }

    @Override
    public Outcome await() {
        try {
            Waits.until("retag to exit", () -> !isRunning());
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(arguments + " did not exit. It said:\n" + said(), e);
        }
        return new Outcome(arguments, process.exitValue(), read(out), read(err));
    }

    /** SIGTERM, and waits for the end. */
    public Outcome terminate() {
        process.destroy();
        return await();
    }

    /** SIGKILL, and waits for the end. */
    public void kill() {
        process.destroyForcibly();
        await();
    }

    public void freeze() {
        signal("STOP");
    }

    /** For a process from {@link Lab#spawnToFreezeAt}. */
    public void awaitFrozen() {
        until("the step", () -> said().contains(FreezeAtStep.FROZEN));
    }

    public void thaw() {
        signal("CONT");
    }

    /** Sends a signal by its name without SIG, if the process still runs. */
    public void signal(String name) {
        try {
            if (isRunning()) {
                new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                        .start()
                        .onExit()
                        .join();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<ProcessHandle> descendants() {
        return process.descendants().toList();
    }

    @Override
    public void close() {
        kill();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
