package dev.retag.cli;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.args.Parser;
import dev.retag.cli.command.Answer;
import dev.retag.cli.command.Invocation;
import dev.retag.cli.command.Renderings;
import dev.retag.cli.watch.Console;
import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.switchover.SwitchStep;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one command line to its one answer and exit code. Several can run in a JVM at once. */
public final class Cli {
    private record Version(String version) implements Report {}

    private final List<String> words;
    private final Map<String, String> env;
    private final StandardOutput output;
    private final Console console;
    private final Stop stop;
    private volatile @Nullable Invocation invocation;
    private @Nullable Exit ending;

    Cli(List<String> words, Map<String, String> env, PrintStream out, PrintStream err, Stop stop) {
        this.words = words;
        this.env = env;
        this.output = new StandardOutput(out, Parser.asksForJson(words, env));
        this.console = new Console(err, Parser.asksForJsonLogs(words, env));
        this.stop = stop;
    }

    /** Runs on the calling thread. {@code steps} hears each step of a cutover or rollback. */
    public static int run(
            List<String> args,
            Map<String, String> env,
            PrintStream out,
            PrintStream err,
            Stop stop,
            Consumer<SwitchStep> steps) {
        return new Cli(args, env, out, err, stop).run(steps, () -> 0).code();
    }

    Exit run(Consumer<SwitchStep> steps, IntSupplier terminalColumns) {
        console.attach();
        try {
            Answer answer = answer(steps, terminalColumns);
            return end(answer.report().exit(), null, answer, null);
        } catch (RetagException failure) {
            return fail(failure);
        } catch (OutOfMemoryError e) {
            return fail(RetagException.failed(
                    "Out of memory. Give the JVM more, as in RETAG_JAVA_OPTS=-Xmx2g, and run the command again.", e));
        } catch (RuntimeException | Error e) {
            return fail(RetagException.failed(
                    "A bug in retag (" + e.getClass().getSimpleName() + "). The job can go on from where it stands:"
                            + " run the command again with --verbose, and report the stack trace.",
                    e));
        } finally {
            console.detach();
        }
    }

    /** Whether ending the process now could leave an application held by a hook. */
    boolean usesHooks() {
        Invocation current = invocation;
        return current != null && current.args().has(Flag.HOLD_CMD);
    }

    /** Gives the one answer, unless it has been given. */
    Exit fail(RetagException failure) {
        Report details = failure.details();
        Answer answer = details == null ? null : new Answer(details, () -> Renderings.text(details));
        return end(failure.exit(), failure.getMessage(), answer, failure);
    }

    private Answer answer(Consumer<SwitchStep> steps, IntSupplier terminalColumns) {
        Parser parser = new Parser(words, env);
        if (parser.asksForVersion()) {
            String version = version();
            return new Answer(new Version(version), () -> "retag " + version + "\n");
        }
        String help = parser.help();
        if (help != null) {
            return Answer.of(help);
        }
        Arguments args = parser.arguments();
        console.setVolume(args.has(Flag.QUIET), args.has(Flag.VERBOSE));
        Invocation started = new Invocation(args, env, console, stop, steps);
        invocation = started;
        return started.execute(terminalColumns);
    }

    private synchronized Exit end(
            Exit exit, @Nullable String error, @Nullable Answer answer, @Nullable Throwable cause) {
        if (ending != null) {
            return ending;
        }
        Invocation current = invocation;
        if (current != null) {
            invocation = null;
            current.finish(exit);
        }
        boolean printed = output.print(exit, error, answer);
        Exit result = printed || exit != Exit.DONE ? exit : Exit.FAILED;
        ending = result;
        if (!printed) {
            console.error("Cannot write the report to standard output: it is closed, or its disk is full.", null);
        }
        if (error != null) {
            console.error(error, cause);
        }
        List<String> codes = answer == null ? List.of() : Renderings.stoppingCodes(answer.report());
        if (!codes.stream().allMatch(Objects.toString(error, "")::contains)) {
            console.error("Stopped by: " + String.join(", ", codes) + ".", null);
        }
        return result;
    }

    private static String version() {
        try (InputStream in = Objects.requireNonNull(Cli.class.getResourceAsStream("build.properties"))) {
            Properties build = new Properties();
            build.load(in);
            return build.getProperty("version", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
