package dev.retag.it.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.cli.Cli;
import dev.retag.engine.Stop;
import dev.retag.engine.switchover.SwitchStep;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** A retag command running on a thread of this JVM. */
public final class Run implements Running {
    private final List<String> arguments;
    private final Stop stop = new Stop();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final FutureTask<Integer> exit;

    Run(List<String> arguments, Map<String, String> env, Consumer<SwitchStep> steps) {
        this.arguments = arguments;
        exit = new FutureTask<>(() -> Cli.run(
                arguments, env, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), stop, steps));
        Thread thread =
                new Thread(exit, "retag " + arguments.stream().findFirst().orElse(""));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public boolean isRunning() {
        return !exit.isDone();
    }

    @Override
    public String said() {
        return out.toString(UTF_8) + err.toString(UTF_8);
    }

    @Override
    public Outcome await() {
        try {
            int code = exit.get(Waits.PATIENCE.toSeconds() * 2, TimeUnit.SECONDS);
            return new Outcome(arguments, code, out.toString(UTF_8), err.toString(UTF_8));
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError(arguments + " did not end with an exit code. It said:\n" + said(), e);
        }
    }

    /** Does what SIGTERM does, and waits for the end. */
    public Outcome stop() {
        stop.request("Stopped by the test.");
        return await();
    }

    @Override
    public void close() {
        stop();
    }
}
