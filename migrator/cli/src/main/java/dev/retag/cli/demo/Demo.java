package dev.retag.cli.demo;

import dev.retag.cli.demo.DemoReport.NodeChange;
import dev.retag.cli.html.HtmlFile;
import dev.retag.cli.local.LocalCluster;
import dev.retag.cli.local.ServerProgram;
import dev.retag.cli.text.Units;
import dev.retag.engine.Exit;
import dev.retag.engine.OutputFiles;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.Analyzer;
import dev.retag.engine.check.DryRun;
import dev.retag.engine.command.Job;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.PlanFile;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Access;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.proxy.Proxy;
import dev.retag.proxy.ProxyOptions;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Does what an operator would, with the same code: proxy, analyze, plan, migrate, and analyze again. */
public final class Demo {
    private static final String REPORT = "retag-demo.html";
    private static final Duration CLIENT_LEASE = Duration.ofSeconds(30);

    /** Above the default, so that a busy laptop shows a long wait rather than a cutover that gave up. */
    private static final long MAX_HOLD_MS = 5000;

    private final Cluster cluster;
    private final Stop stop;
    private final Progress progress;
    private final Consumer<String> say;

    private Demo(Cluster cluster, Stop stop, Progress progress, Consumer<String> say) {
        this.cluster = cluster;
        this.stop = stop;
        this.progress = progress;
        this.say = say;
    }

    /**
     * @param html where the report goes; if null, into the working directory, or a temporary one if that is read-only
     * @param say takes one line for each step
     */
    public static DemoReport run(
            Map<String, String> env, @Nullable Path html, Stop stop, Progress progress, Consumer<String> say) {
        try {
            HtmlFile page = HtmlFile.at(html != null ? html : defaultReport());
            ServerProgram program = ServerProgram.find(env, say);
            say.accept("1/5 Starting three primaries on loopback with " + program.path());
            try (LocalCluster servers = LocalCluster.start(program, LocalCluster.Shape.PLAIN, stop);
                    Cluster cluster = Cluster.connect(Access.of(servers.url()), stop)) {
                return new Demo(cluster, stop, progress, say).show(page);
            }
        } catch (IOException e) {
            throw RetagException.failed("The demo cannot write a temporary file: " + e.getMessage() + ".", e);
        }
    }

    private static Path defaultReport() throws IOException {
        Path here = Path.of(REPORT);
        return OutputFiles.obstacle(here).isEmpty()
                ? here
                : Files.createTempDirectory("retag-demo").resolve(REPORT);
    }

    private DemoReport show(HtmlFile page) throws IOException {
        say.accept("2/5 Filling them with " + Shop.ORDINARY_TENANTS + " ordinary tenants, and one that has "
                + Units.count(Shop.BIG_TENANT_ORDERS, "order"));
        Shop.fill(cluster);

        say.accept(
                "3/5 retag proxy, and an unchanged Redisson shop behind it. Its script and its transaction each write an order, an index and a ledger");
        AnalysisReport before;
        Plan plan;
        PlanReport forecast;
        long splitMs;
        Workload.Result writes;
        try (Proxy proxy = startProxy();
                Workload workload = Workload.start(
                        "redis://" + LocalCluster.HOST + ":" + proxy.address().getPort())) {
            awaitTraffic(workload);
            Path draft = Files.createTempFile("retag-demo", ".yaml");
            try {
                before = analyze(draft);
                plan = PlanFile.read(draft);
            } finally {
                Files.deleteIfExists(draft);
            }
            say.accept("4/5 retag analyze --suggest --relax: " + before.summary());
            forecast = DryRun.run(
                    new ClusterPair(cluster, cluster),
                    plan,
                    new DryRun.Options(Limits.AUTOMATIC, 1, null, SearchScope.SAMPLE),
                    stop,
                    progress);
            say.accept("5/5 retag plan and migrate, while the shop goes on selling: " + forecast.summary());
            long began = System.nanoTime();
            perform(plan, job -> job.migrate(new HoldOptions(false, null, 1, MAX_HOLD_MS), 1));
            splitMs = Duration.ofNanos(System.nanoTime() - began).toMillis();
            writes = workload.finish(new Books(cluster, plan.mapping()));
        }

        AnalysisReport after = analyze(null);
        DemoReport report = new DemoReport(
                plan.mapping().rules(),
                plan.relaxations().patterns(),
                forecast.keys(),
                IntStream.range(0, before.nodes().size())
                        .mapToObj(
                                i -> change(before.nodes().get(i), after.nodes().get(i)))
                        .toList(),
                before.skew(),
                after.skew(),
                writes.acknowledged(),
                writes.lost(),
                writes.errors(),
                Shop.missing(cluster, plan.mapping()),
                Shop.underOldNames(cluster, plan.mapping()),
                writes.longestWaitMs(),
                splitMs,
                page.path().toAbsolutePath().toString());
        page.write(forecast, DemoText.sheets(report));
        return report;
    }

    private AnalysisReport analyze(@Nullable Path suggest) {
        return Analyzer.run(
                cluster,
                new Analyzer.Options(
                        Limits.FULL_SPEED, null, Analyzer.DEFAULT_TOP, 0, null, suggest, suggest != null, List.of()),
                stop,
                progress);
    }

    private Proxy startProxy() {
        Endpoint home =
                new Endpoint(List.of(cluster.access().seeds().get(0).address()), 0, () -> Credentials.NONE, null, null);
        return Proxy.start(ProxyOptions.onLoopback(home));
    }

    private void perform(Plan plan, Function<Job, JobReport> command) {
        Job.Settings settings = new Job.Settings(
                Limits.AUTOMATIC,
                stop,
                progress,
                step -> {},
                SearchScope.SAMPLE,
                null,
                CLIENT_LEASE,
                null,
                "retag demo",
                new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8));
        try (Job job = Job.open(plan, cluster, storedUrl -> null, settings)) {
            JobReport done = command.apply(job);
            if (done.exit() != Exit.DONE) {
                throw RetagException.with(done, "The demo's job ended with conflicts.");
            }
        }
    }

    /** The draft comes from what the proxy has seen, which it stores every half second at first. */
    private void awaitTraffic(Workload workload) {
        while (!workload.hasSold()) {
            stop.sleep(Duration.ofMillis(50));
        }
        stop.sleep(Duration.ofMillis(1500));
    }

    private static NodeChange change(NodeLoad before, NodeLoad after) {
        return new NodeChange(
                before.address(),
                before.keys(),
                after.keys(),
                before.bytes(),
                after.bytes(),
                before.usedBytes(),
                after.usedBytes());
    }
}
