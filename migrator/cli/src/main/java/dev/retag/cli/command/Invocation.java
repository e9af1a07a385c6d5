package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Completion;
import dev.retag.cli.args.Flag;
import dev.retag.cli.args.Verb;
import dev.retag.cli.text.Units;
import dev.retag.cli.watch.Console;
import dev.retag.cli.watch.Metrics;
import dev.retag.cli.watch.ProgressView;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.Stop;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.switchover.SwitchStep;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One run of a command, with what it holds meanwhile: connections, the time budget, progress and metrics. */
public final class Invocation {
    private static final long PROGRESS_EVERY_MS = 200;
    private static final long METRICS_EVERY_MS = 5000;

    final Arguments args;
    final Map<String, String> env;
    final Console console;
    final Stop stop;
    final Consumer<SwitchStep> steps;
    final Progress progress = new Progress();

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final List<Cluster> connections = new ArrayList<>();
    private volatile @Nullable ProgressView view;
    private volatile @Nullable Metrics metrics;
    private @Nullable Plan plan;

    public Invocation(Arguments args, Map<String, String> env, Console console, Stop stop, Consumer<SwitchStep> steps) {
        this.args = args;
        this.env = env;
        this.console = console;
        this.stop = stop;
        this.steps = steps;
    }

    public Arguments args() {
        return args;
    }

    public Answer execute(IntSupplier terminalColumns) {
        try {
            startClock();
            startWatching(terminalColumns);
            return dispatch();
        } finally {
            connections.forEach(Cluster::close);
        }
    }

    /** Clears the progress display and leaves the last metrics. */
    public void finish(Exit exit) {
        timer.shutdown();
        if (view != null) {
            view.close();
        }
        if (metrics != null) {
            metrics.finish(exit);
            metrics.close();
        }
    }

    Plan plan() {
        if (plan == null) {
            plan = PlanFile.read(Path.of(args.operands().get(0)));
        }
        return plan;
    }

    Cluster source() {
        return own(Cluster.connect(Logins.SOURCE.access(args, Logins.DEFAULT_URL), stop));
    }

    /** The cluster at --target-url, else the one the job has stored, else null. The caller closes it. */
    @Nullable
    Cluster target(String storedUrl) {
        return storedUrl.isEmpty() && !args.has(Flag.TARGET_URL)
                ? null
                : Cluster.connect(Logins.TARGET.access(args, storedUrl), stop);
    }

    /** Closes the cluster when the command ends. */
    Cluster own(Cluster cluster) {
        connections.add(cluster);
        return cluster;
    }

    Limits limits() {
        return new Limits(
                args.number(Flag.KEYS_PER_SECOND), args.bytes(Flag.BYTES_PER_SECOND), args.has(Flag.FULL_SPEED));
    }

    /** Null for no traffic. */
    @Nullable
    TrafficSource traffic(@Nullable TrafficSource unasked) {
        if (args.is(Flag.TRAFFIC, "off")) {
            return null;
        }
        Duration live = args.duration(Flag.TRAFFIC);
        Path log = args.path(Flag.MONITOR_LOG);
        return live != null ? new TrafficSource.Live(live) : log != null ? new TrafficSource.Log(log) : unasked;
    }

    SearchScope references() {
        if (args.is(Flag.REFERENCES, "all")) {
            return SearchScope.ALL;
        }
        return args.is(Flag.REFERENCES, "source-tags") ? SearchScope.SOURCE_TAGS : SearchScope.SAMPLE;
    }

    /** Such as ana@build-3, for the job's history. */
    String who() {
        String user = env.getOrDefault("SUDO_USER", System.getProperty("user.name"));
        // InetAddress.getLocalHost would wait for a name server.
        try (InputStream uname = new ProcessBuilder("uname", "-n").start().getInputStream()) {
            return user + "@" + new String(uname.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException noUname) {
            return user;
        }
    }

    private Answer dispatch() {
        return switch (args.verb()) {
            case COMPLETION -> Answer.of(Completion.script(args.operands().get(0)));
            case SLOT -> {
                SlotReport slots =
                        SlotReport.of(Objects.requireNonNullElse(args.text(Flag.PREFIX), ""), args.operands());
                yield new Answer(slots, slots::text);
            }
            case LOCATE -> {
                LocateReport found = LocateReport.of(
                        source(), Objects.requireNonNullElse(args.text(Flag.PREFIX), ""), args.operands());
                yield new Answer(found, found::text);
            }
            case PROXY -> new ProxyCommand(this).execute();
            case DEMO -> Surveys.demo(this);
            case ANALYZE -> Surveys.analyze(this);
            case PLAN -> Surveys.plan(this);
            case STATUS, PAUSE, RESUME, THROTTLE -> new Steering(this).execute();
            default -> new JobCommands(this).execute();
        };
    }

    private void startClock() {
        Duration budget = args.duration(Flag.MAX_DURATION);
        if (budget != null) {
            String reason = "The time budget of " + Units.duration(budget.toMillis()) + " is spent.";
            // A timer of its own, since a blocked terminal or disk can stall the other.
            CompletableFuture.delayedExecutor(budget.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> stop.request(reason));
        }
    }

    private void startWatching(IntSupplier terminalColumns) {
        String command = args.verb().toString();
        String job = args.hasPlan() ? plan().job() : "";
        console.setContext(job.isEmpty() ? Map.of("command", command) : Map.of("command", command, "job", job));
        ProgressView shown = new ProgressView(progress, console, terminalColumns);
        view = shown;
        every(PROGRESS_EVERY_MS, shown::refresh);
        Path file = args.path(Flag.METRICS_FILE);
        // A proxy has metrics of its own.
        if (args.verb() == Verb.PROXY || (file == null && !args.has(Flag.METRICS_LISTEN))) {
            return;
        }
        Metrics kept = new Metrics(progress, command, job);
        metrics = kept;
        if (args.has(Flag.METRICS_LISTEN)) {
            kept.serve(Addresses.local(args, Flag.METRICS_LISTEN, 9464));
        }
        if (file != null) {
            kept.keepIn(file);
            every(METRICS_EVERY_MS, kept::refresh);
        }
    }

    private void every(long millis, Runnable task) {
        var unused = timer.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
    }
}
