package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.storednames.OtherKeys;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.survey.Forecast;
import dev.retag.engine.survey.Moves;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import dev.retag.engine.survey.PlanSurvey;
import dev.retag.engine.survey.SourceCensus;
import dev.retag.engine.survey.Underway;
import dev.retag.engine.survey.WavePlanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one list of checks. The dry run makes them, and so does a job before each wave writes anything. */
public final class Preflight {
    /**
     * @param traffic null to observe none
     * @param wavesLeft how many waves share the slots that are not switched
     * @param readValues whether every key is sized and searched, as in a dry run. A job sizes a sample, and searches the
     *     values while it copies them
     * @param forCopy keeps the scan's names for the wave's first copy
     */
    public record Request(
            @Nullable TrafficSource traffic,
            SearchScope references,
            int wavesLeft,
            boolean readValues,
            RecordedScan forCopy) {}

    /** What one scan has found. A scan that starts over makes a new one. */
    final class Scan implements PlanSurvey.Observer {
        final RuleChecks rules = new RuleChecks(plan, !clusters.separate());
        final OtherKeys others = new OtherKeys(clusters, plan.mapping());
        final BigKeys bigKeys = new BigKeys();
        final ReferenceSearch references = new ReferenceSearch(clusters.source(), plan, pacer, progress);
        final PlanSurvey survey = new PlanSurvey(
                clusters,
                plan.mapping(),
                underway,
                request.references(),
                request.readValues() ? references : null,
                this);

        @Override
        public void listed(Key key) {
            application.listed(key);
        }

        @Override
        public void listedElsewhere(Key key) {
            others.offer(key);
        }

        @Override
        public void moving(int rule, Key old, Key renamed, @Nullable KeyStats stats) {
            rules.check(rule, old, renamed);
            if (stats != null) {
                bigKeys.add(old, stats);
            }
        }
    }

    private final ClusterPair clusters;
    private final Plan plan;
    private final Request request;
    private final Pacer pacer;
    private final Progress progress;
    private final List<Finding> findings = new ArrayList<>();
    final Underway underway;
    final ApplicationChecks application;
    final @Nullable TrafficVerdict traffic;
    final Scan scan;
    final Forecast forecast;

    /** Observes the traffic, scans each node once, and makes every check that can stop a job. */
    public Preflight(ClusterPair clusters, Plan plan, Request request, Pacer pacer, Progress progress) {
        this.clusters = clusters;
        this.plan = plan;
        this.request = request;
        this.pacer = pacer;
        this.progress = progress;
        this.underway = Underway.read(clusters.source(), plan);
        this.application = new ApplicationChecks(clusters, plan);
        // Before the scan, whose reads would otherwise run under MONITOR.
        this.traffic = application.watch(request.traffic(), progress);
        this.scan = clusters.retrying(() -> {
            Scan attempt = new Scan();
            attempt.survey.take(pacer, progress, request.forCopy());
            return attempt;
        });
        // Receipts change only the figures that a dry run reports.
        Moves receipts = request.readValues() ? underway.receipts(clusters.target(), plan, pacer) : new Moves();
        this.forecast = scan.survey.forecast(request.wavesLeft(), receipts);
        check();
    }

    private void check() {
        SourceCensus census = scan.survey.census();
        findings.addAll(scan.rules.findings(!underway.hasBegun()));
        Stream.of(
                        new OtherJobs(clusters, plan).finding(),
                        ServerChecks.versionSkew(plan, clusters, forecast.servers(), census.moves()),
                        noRoom(),
                        ServerChecks.weakTarget(plan, clusters, SlotSet.ALL.minus(underway.switched())),
                        ServerChecks.clockSkew(plan, clusters),
                        InfoFields.finding(clusters, plan),
                        OtherDatabases.finding(clusters.source(), plan, pacer),
                        Optional.of(NameChecks.noMatch(plan))
                                .filter(found -> !underway.hasBegun() && census.keys() == 0),
                        NameChecks.targetExists(plan, scan.survey.newNames().foreign()),
                        storedReferences())
                .flatMap(Optional::stream)
                .forEach(findings::add);
        findings.addAll(application.findings(pacer));
    }

    /** A job starts only if all its waves fit. After that, each wave is judged when its turn comes. */
    private Optional<Finding> noRoom() {
        List<WavePlanner.Shortage> shortages = forecast.schedule().shortages().stream()
                .filter(shortage -> !underway.hasBegun() || shortage.wave() == 1)
                .toList();
        return ServerChecks.noRoom(plan, forecast.servers(), shortages, forecast.planner(), request.wavesLeft());
    }

    private Optional<Finding> storedReferences() {
        ReferenceSearch.Result found = plan.rewrites() ? ReferenceSearch.Result.NONE : scan.references.result();
        if (request.references() == SearchScope.SAMPLE && !plan.accepts(FindingCode.STORED_REFERENCE)) {
            OtherKeys.Result elsewhere = scan.others.searchOldNames(plan, pacer, progress);
            elsewhere.partlySearched(plan).ifPresent(findings::add);
            found = found.plus(elsewhere.found());
        }
        return found.count() == 0
                ? Optional.empty()
                : Optional.of(Finding.storedReference(plan, found.count(), found.examples()));
    }

    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** What could not be checked or remembered, as sentences. */
    public List<String> notes() {
        return application.unchecked();
    }

    /** The next wave's target slots. */
    public SlotSet wave() {
        return forecast.schedule().firstWave();
    }

    /** The keys still to move, by target slot. */
    public long[] keysBySlot() {
        return scan.survey.census().keysBySlot();
    }

    public long waveKeys() {
        long[] keys = keysBySlot();
        return wave().stream().mapToLong(slot -> keys[slot]).sum();
    }
}
