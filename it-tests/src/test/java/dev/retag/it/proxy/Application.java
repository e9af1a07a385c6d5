package dev.retag.it.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Waits;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Software that knows only the proxy's address, and works in rounds that check everything it has written. */
final class Application {
    private final String name;
    private final AtomicLong rounds = new AtomicLong();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean stopping;
    private Runnable endInput = () -> {};

    /** Runs round after round, counting from 1. */
    interface Rounds extends AutoCloseable {
        void run(long round) throws Exception;
    }

    private Application(String name) {
        this.name = name;
    }

    static Application inThisJvm(Lab lab, String name, Supplier<Rounds> opener) {
        Application application = new Application(name);
        lab.own(() -> application.stopping = true);
        return application.start(() -> {
            try (Rounds work = opener.get()) {
                while (!application.stopping) {
                    work.run(application.rounds.get() + 1);
                    application.rounds.incrementAndGet();
                    Waits.pause(100);
                }
            }
        });
    }

    /** A program that prints "round" after each one, and exits 0 when its input ends. */
    static Application asProcess(Lab lab, String name, ProcessBuilder builder) {
        Application application = new Application(name);
        Process process = Wire.io(builder.redirectErrorStream(true)::start);
        lab.own(process::destroyForcibly);
        application.endInput = () -> Wire.io(() -> {
            process.getOutputStream().close();
            return process;
        });
        return application.start(() -> {
            StringBuilder said = new StringBuilder();
            process.inputReader(UTF_8).lines().forEach(line -> {
                if (line.equals("round")) {
                    application.rounds.incrementAndGet();
                } else {
                    said.append(line).append('\n');
                }
            });
            assertThat(process.waitFor()).as(said.toString()).isZero();
        });
    }

    private Application start(AutoCloseable work) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.close();
                        ended.complete(null);
                    } catch (Exception | AssertionError | LinkageError e) {
                        ended.completeExceptionally(
                                new AssertionError(name + " failed after " + rounds + " rounds: " + e, e));
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    /** Returns when each has begun and ended another round. */
    static void awaitRound(List<Application> applications) {
        Map<Application, Long> wanted =
                applications.stream().collect(Collectors.toMap(one -> one, one -> one.rounds.get() + 2));
        wanted.forEach((one, rounds) -> Waits.until(
                "a round of " + one.name, () -> one.ended.getNow(null) == null && one.rounds.get() >= rounds));
    }

    void stop() {
        stopping = true;
        endInput.run();
        Waits.until(name + " to end", ended::isDone);
        ended.join();
    }
}
