package dev.retag.engine.job;

import dev.retag.client.names.Key;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.check.NameChecks;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.check.Preflight;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Findings;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.state.JobState;
import dev.retag.engine.storednames.SearchScope;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The findings that stop a job from going towards a switch. Each is put in the report as it refuses. */
public record StartChecks(
        ClusterPair clusters,
        Plan plan,
        @Nullable TrafficSource traffic,
        SearchScope references,
        OtherKeysCheck others,
        CommandContext context) {
    private static final Logger LOG = LoggerFactory.getLogger(StartChecks.class);

    /** Looks at the traffic, the names and the servers before a wave. It refuses nothing yet: see {@link #refuseIfStopped}. */
    Preflight beforeWave(JobState state, int waves, RecordedScan forCopy) {
        Preflight.Request request = new Preflight.Request(
                traffic, others.leaveToPreflight(references), waves - state.waveNumber() + 1, false, forCopy);
        Preflight checked = new Preflight(clusters, plan, request, context.throttle(), context.progress());
        checked.notes().forEach(context.totals()::note);
        return checked;
    }

    /** What traffic has shown to an earlier command or to a proxy, judged by this command's plan. */
    public void refuseIfRemembered() {
        refuse(ApplicationChecks.remembered(clusters, plan), "The job is stopped by what traffic has shown: ");
    }

    /** A copy that cannot be switched to is no success, unless conflicts say so already. */
    public void refuseIfSwitchWouldBe() {
        ApplicationChecks.remembered(clusters, plan).forEach(context.totals()::found);
        if (!context.totals().hasConflicts()) {
            refuse(context.totals().findings(), "The keys are copied, but a cutover is stopped by ");
        }
    }

    /**
     * @param asked the plan whose {@code accept} applies
     * @param staying a recent listing of the keys that no rule moves, or null
     */
    public void beforeSwitch(Plan asked, @Nullable List<Key> staying) {
        List<Finding> found = new ApplicationChecks(clusters, asked).beforeSwitch(staying, context.throttle());
        refuse(found, "Nothing was switched, because of ");
        found.stream()
                .filter(finding -> finding.code().equals(FindingCode.UNMATCHED.toString()))
                .forEach(finding ->
                        LOG.warn("{} For instance: {}", finding.message(), String.join(" ", finding.examples())));
    }

    /** Asked again at each later step, since two jobs can start at the same moment. */
    public void refuseOverlap() {
        new OtherJobs(clusters, plan).finding().ifPresent(finding -> refuseIfStopped(List.of(finding)));
    }

    /** A new gate says that the old names are live, so its proxies and clients would hide keys that have moved already. */
    public void refuseIfNewNamesExist() {
        context.progress().begin("checking names", 0, 0);
        refuseIfStopped(NameChecks.targetExists(clusters.target(), plan, context.throttle()).stream()
                .toList());
    }

    void refuseIfStopped(List<Finding> found) {
        refuse(found, "Refused before writing anything: ");
    }

    private void refuse(List<Finding> found, String opening) {
        found.forEach(context.totals()::found);
        Findings findings = new Findings(found);
        if (findings.exit() != Exit.DONE) {
            throw RetagException.refused(opening + findings.stoppingCodes() + ".");
        }
    }
}
