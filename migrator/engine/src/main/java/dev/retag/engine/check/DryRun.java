package dev.retag.engine.check;

import dev.retag.client.names.Slots;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.Words;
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
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.state.Live;
import dev.retag.engine.storednames.LiveKeys;
import dev.retag.engine.storednames.Rewrite;
import dev.retag.engine.storednames.RewriteForecast;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.survey.CommandForecast;
import dev.retag.engine.survey.Durations;
import dev.retag.engine.survey.Forecast;
import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.survey.PlanReport.Sampling;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import dev.retag.engine.survey.PlanReport.Verdict;
import dev.retag.engine.survey.PlanReport.Waves;
import dev.retag.engine.survey.PlanSurvey;
import dev.retag.engine.survey.SourceCensus;
import dev.retag.engine.survey.Underway;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
    private final Preflight checked;
    private final Underway underway;
    private final List<Finding> findings = new ArrayList<>();

    private DryRun(ClusterPair clusters, Plan plan, Options options, Preflight checked) {
        this.clusters = clusters;
        this.plan = plan;
        this.options = options;
        this.checked = checked;
        this.underway = checked.underway;
    }

    public static PlanReport run(ClusterPair clusters, Plan plan, Options options, Stop stop, Progress progress) {
        Rewrite.requireOneWave(plan, options.waves());
        progress.begin("checking rights", 0, 0);
        CommandForecast commands = new CommandForecast(clusters);
        Optional<Finding> missingRight = RequiredCommands.finding(clusters, plan);
        Preflight.Request request = new Preflight.Request(
                options.traffic(), options.references(), options.waves(), true, RecordedScan.none());
        try (Throttle pacer = Throttle.start(clusters, options.limits(), stop, progress)) {
            DryRun run = new DryRun(clusters, plan, options, new Preflight(clusters, plan, request, pacer, progress));
            missingRight.ifPresent(run.findings::add);
            boolean anotherUserRuns =
                    missingRight.filter(found -> !found.stops()).isPresent();
            for (Finding found : run.checked.findings()) {
                run.findings.add(
                        anotherUserRuns && found.is(FindingCode.UNCHECKED)
                                ? found.asWarning(
                                        found.message(), "The user who runs the job makes these checks again.")
                                : found);
            }
            run.addWarnings();
            return run.report(plan.rewrites() ? run.storedNames(pacer, progress) : null, commands, pacer);
        }
    }

    /** What never stops a job, and shows only when every key is sized. */
    private void addWarnings() {
        SourceCensus census = checked.scan.survey.census();
        NameChecks.unmatched(plan, census.unmatched()).ifPresent(findings::add);
        checked.scan
                .bigKeys
                .finding(plan, clusters.source(), checked.application.wholeWrites)
                .ifPresent(findings::add);
        checked.forecast.stillSkewed(plan, census.largestTags()).ifPresent(findings::add);
    }

    private RewriteForecast storedNames(Pacer pacer, Progress progress) {
        LiveKeys keys = LiveKeys.of(clusters, plan.mapping(), options.references(), underway.switched());
        try (Rewrite rewrite = new Rewrite(plan, keys, Live.NEW, progress)) {
            RewriteForecast forecast = rewrite.forecast(pacer);
            rewrite.finding().ifPresent(findings::add);
            rewrite.missingRight().ifPresent(findings::add);
            return forecast;
        }
    }

    private PlanReport report(@Nullable RewriteForecast storedNames, CommandForecast commands, Pacer pacer) {
        PlanSurvey scan = checked.scan.survey;
        SourceCensus census = scan.census();
        Forecast forecast = checked.forecast;
        TrafficVerdict traffic = checked.traffic;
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
                checked.application.blockers(census.rules()),
                census.keys(),
                census.bytes(),
                census.kept(),
                census.unmatched().count(),
                census.rules(),
                forecast.nodes(
                        commands.divide(checked.application.commandRates(), plan.mapping(), underway.switched())),
                forecast.skewBefore(),
                forecast.skewAfter(),
                forecast.slots(clusters, census),
                census.largestTags(),
                new Waves(
                        options.waves(),
                        forecast.planner().fewestThatFit(),
                        forecast.wayBack().wavesThatFit()),
                Durations.estimate(clusters, scan, options.limits(), pacer, options.waves()),
                storedNames,
                traffic,
                checked.notes(),
                new Sampling(!clusters.source().allows(Right.MEMORY), scan.keysMeasured(), census.forgotTags()));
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
        if (checked.application.isBehindProxies()) {
            return state + ", and nothing stops it that retag or the proxies have seen.";
        }
        boolean unobserved = traffic == null || traffic.commands() == 0;
        return state + ", and nothing found stops it"
                + (unobserved && census.keys() > 0
                        ? "; no traffic was observed, so multi-key commands are unchecked."
                        : ".");
    }
}
