package dev.retag.cli;

import dev.retag.cli.watch.Terminal;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process around {@link Cli}: its streams, its signals and its exit. */
public final class Main {
    /** How long a command may take to wind up after a stop is requested. */
    private static final Duration GRACE = Duration.ofSeconds(7);

    private Main() {}

    public static void main(String[] args) {
        Stop stop = new Stop();
        CompletableFuture<Exit> ended = new CompletableFuture<>();
        Cli cli = new Cli(List.of(args), System.getenv(), utf8(FileDescriptor.out), utf8(FileDescriptor.err), stop);
        // SIGTERM, SIGINT and SIGHUP start the JVM's shutdown. Only halt can then replace the signal's exit code.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!ended.isDone()) {
                stop.request("Stopped by a signal.");
                Runtime.getRuntime().halt(ended.join().code());
            }
        }));
        Thread watchdog = new Thread(() -> cutShort(cli, stop, ended), "watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        Exit exit = Exit.FAILED;
        try {
            exit = cli.run(step -> {}, Terminal::columns);
        } finally {
            ended.complete(exit);
        }
        System.exit(exit.code());
    }

    /** Ends a command that cannot wind up, because a node is silent, say. It is as safe as any other kill. */
    private static void cutShort(Cli cli, Stop stop, CompletableFuture<Exit> ended) {
        try {
            while (!ended.isDone()) {
                stop.sleep(Duration.ofDays(1));
            }
        } catch (RetagException stopped) {
            Exit inTime = ended.copy()
                    .completeOnTimeout(null, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            if (inTime == null && !cli.usesHooks()) {
                Runtime.getRuntime().halt(cli.fail(stopped).code());
            }
        }
    }

    private static PrintStream utf8(FileDescriptor stream) {
        return new PrintStream(new FileOutputStream(stream), true, StandardCharsets.UTF_8);
    }
}
