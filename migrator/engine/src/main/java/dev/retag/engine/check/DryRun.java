package dev.retag.engine.check;

import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.Words;
import dev.retag.engine.check.PlanReport.Sampling;
import dev.retag.engine.check.PlanReport.TagForecast;
import dev.retag.engine.check.PlanReport.TrafficVerdict;
import dev.retag.engine.check.PlanReport.Verdict;
import dev.retag.engine.check.PlanReport.Waves;
import dev.retag.engine.check.WavePlanner.Schedule;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Findings;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.storednames.LiveKeys;
import dev.retag.engine.storednames.ProxiedNames;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.Rewrite;
import dev.retag.engine.storednames.RewriteForecast;
import dev.retag.engine.storednames.SearchScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows what a plan would do and what it would break. It changes none of the operator's keys. */
public final class DryRun {
    /**
     * @param waves how many waves the forecast assumes
     * @param traffic null to observe none
     */
    public record Options(
            Limits limits, int waves, @Nullable TrafficSource traffic, SearchScope references) {
        public Options {
            if (waves < 1 || waves > Slots.COUNT) {
                throw RetagException.usage(
                        "--waves is " + waves + ". Give a number from 1 to " + Slots.COUNT + ", the number of slots.");
            }
        }
    }

    private final ClusterPair clusters;
    private final Plan plan;
    private final Options options;
    private final Underway underway;
    private final ApplicationChecks application;
    private final List<Finding> findings = new ArrayList<>();

    private DryRun(ClusterPair clusters, Plan plan, Options options) {
        this.clusters = clusters;
        this.plan = plan;
        this.options = options;
        this.underway = Underway.read(clusters.source(), plan);
        this.application = new ApplicationChecks(clusters, plan);
    }

    public static PlanReport run(ClusterPair clusters, Plan plan, Options options, Stop stop, Progress progress) {
        Rewrite.requireOneWave(plan, options.waves());
        DryRun run = new DryRun(clusters, plan, options);
        // Before the scan, whose reads would otherwise run under MONITOR.
        TrafficVerdict traffic = run.application.watch(options.traffic(), progress);
        try (Throttle pacer = Throttle.start(clusters, options.limits(), stop, progress)) {
            SourceScan scan = run.scan(pacer, progress);
            RewriteForecast storedNames = plan.rewrites() ? run.storedNames(pacer, progress) : null;
            return run.report(scan, storedNames, run.underway.receipts(clusters.target(), plan, pacer), traffic, pacer);
        }
    }

    private SourceScan scan(Pacer pacer, Progress progress) {
        progress.begin("checking names", 0, 0);
        RequiredCommands.finding(clusters, plan).ifPresent(findings::add);
        InfoFields.finding(clusters, plan).ifPresent(findings::add);
        OtherDatabases.finding(clusters.source(), plan, pacer).ifPresent(findings::add);
        SourceScan scan =
                SourceScan.take(clusters, plan, underway, options.references(), pacer, progress, application::listed);
        NameScans.targetExists(plan, scan.taken).ifPresent(findings::add);
        findings.addAll(application.findings(pacer));
        findings.addAll(scan.census.findings(!underway.hasBegun()));
        scan.census
                .big
                .finding(plan, clusters.source(), application.wholeWrites)
                .ifPresent(findings::add);
        ReferenceSearch.Result references = scan.references.result();
        if (references.count() > 0 && !plan.rewrites()) {
            findings.add(Finding.storedReference(plan, references.count(), references.examples()));
        }
        return scan;
    }

    private RewriteForecast storedNames(Pacer pacer, Progress progress) {
        LiveKeys keys = LiveKeys.of(clusters, plan.mapping(), options.references(), underway.switched());
        try (Rewrite rewrite = new Rewrite(plan, keys, true, progress)) {
            RewriteForecast forecast = rewrite.forecast(pacer);
            rewrite.finding().ifPresent(findings::add);
            rewrite.missingRight().ifPresent(findings::add);
            return forecast;
        }
    }

    private PlanReport report(
            SourceScan scan,
            @Nullable RewriteForecast storedNames,
            Moves receipts,
            @Nullable TrafficVerdict traffic,
            Pacer pacer) {
        SourceCensus census = scan.census;
        List<Server> servers = Server.of(clusters);
        Footprint.addSlotIndexes(servers, census.moves);
        WavePlanner planner = WavePlanner.of(servers, SlotSet.ALL.minus(underway.switched()), census.moves);
        Schedule schedule = planner.schedule(options.waves());
        Forecast forecast = new Forecast(servers, census.moves, receipts, schedule);
        List<TagForecast> largestTags = census.largestTags();

        ServerChecks.noRoom(plan, servers, schedule.shortages(), planner, options.waves())
                .ifPresent(findings::add);
        ServerChecks.versionSkew(plan, clusters, servers, census.moves).ifPresent(findings::add);
        ServerChecks.weakTarget(plan, clusters, SlotSet.ALL).ifPresent(findings::add);
        new OtherJobs(clusters, plan).finding().ifPresent(findings::add);
        ServerChecks.clockSkew(plan, clusters).ifPresent(findings::add);
        forecast.stillSkewed(plan, largestTags).ifPresent(findings::add);
        findings.sort(Comparator.comparing((Finding finding) -> !finding.stops())
                .thenComparing(finding -> FindingCode.parse(finding.code()).orElseThrow()));
        Verdict verdict =
                findings.isEmpty() ? Verdict.READY : findings.get(0).stops() ? Verdict.REFUSED : Verdict.CAUTION;

        return new PlanReport(
                plan.job(),
                underway.phase(),
                verdict,
                summary(verdict, census, traffic),
                List.copyOf(findings),
                census.keys(),
                census.bytes(),
                census.kept,
                census.unmatched(),
                census.rules(),
                forecast.nodes(),
                forecast.skewBefore(),
                forecast.skewAfter(),
                forecast.slots(clusters, census.stayingBySlot),
                largestTags,
                new Waves(options.waves(), planner.fewestThatFit()),
                Durations.estimate(clusters, scan, options.limits(), pacer, options.waves()),
                storedNames,
                traffic,
                application.unchecked(),
                new Sampling(!clusters.source().allows(Right.MEMORY), scan.keysRead, census.forgotTags()));
    }

    private String summary(Verdict verdict, SourceCensus census, @Nullable TrafficVerdict traffic) {
        String keys = Words.count(census.keys(), "key") + " (" + Words.bytes(census.bytes()) + ")";
        String state = underway.hasBegun()
                ? "The job is " + underway.phase() + ", with " + keys + " still to switch"
                : "The plan moves " + keys;
        if (verdict == Verdict.REFUSED) {
            return state + ", but is stopped by " + new Findings(findings).stoppingCodes() + ".";
        }
        if (findings.stream().anyMatch(finding -> finding.is(FindingCode.MISSING_RIGHT))) {
            return state + ", and nothing found stops it, but another user must run the job.";
        }
        if (ProxiedNames.isBehindProxies(clusters.source(), plan)) {
            return state + ", and nothing stops it that retag or the proxies have seen.";
        }
        boolean unobserved = traffic == null || traffic.commands() == 0;
        return state + ", and nothing found stops it"
                + (unobserved && census.keys() > 0
                        ? "; no traffic was observed, so multi-key commands are unchecked."
                        : ".");
    }
}
