package dev.retag.engine.command;

import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.catalogue.FailedOperations;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.job.LateNames;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.HistoryEntry;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Json;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.ClusterJournal;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Watches and steers jobs. None of this needs the lock or the target cluster, so it works from any machine. */
public final class StatusCommand {
    private StatusCommand() {}

    /** How long to look for old names that have appeared since a job was done. {@code forget} looks at every key. */
    private static final long LOOK_MS = 3_000;

    /** @param plan if there is one, the old names and what traffic has shown are looked at too */
    public static StatusReport status(Cluster source, String job, @Nullable Plan plan) {
        return status(source, job, plan, new CatalogueStore(source).glance());
    }

    private static StatusReport status(Cluster source, String job, @Nullable Plan plan, Catalogue catalogue) {
        Mapping mapping = plan == null ? null : plan.mapping();
        JobStore store = new JobStore(source, job);
        JobEntry entry = new JobEntry(store, catalogue);
        JobState state = entry.read(store::read);
        Mapping rules = state.hasGate() ? state.rules() : mapping;
        List<String> late = List.of();
        if (rules != null) {
            SwitchMarks marks = new SwitchMarks(source, job, rules);
            state = entry.read(() -> store.read(marks));
            if (mapping != null && state.hasGate() && state.liveRunners().isEmpty()) {
                store.touch();
            }
            if (mapping != null && state.stage() == Stage.DONE) {
                late = new Chain(catalogue).isUndone(job, rules) ? List.of() : lateNames(source, rules);
            }
        }
        List<Runner> runners = state.liveRunners();
        Progress.Snapshot follower = runners.stream()
                .filter(runner -> runner.description().takesRequests())
                .map(runner -> runner.description().progress())
                .findFirst()
                .orElse(null);
        return new StatusReport(
                job,
                state.phase(),
                state.stage(),
                state.isForgotten(),
                state.damage(),
                state.waveNumber(),
                state.waves(),
                runners.stream().anyMatch(runner -> runner.description().following()),
                state.has(Field.PAUSED),
                state.copied(),
                state.number(Field.KEYS, 0),
                follower == null ? 0 : follower.backlog(),
                follower == null ? 0 : follower.lagMs(),
                follower == null ? state.number(Field.CONFLICTS, 0) : follower.conflicts(),
                state.switched().size(),
                state.epoch(),
                state.target(),
                state.limits(),
                Objects.toString(state.unfinishedHooks(), ""),
                late,
                state.isForgotten()
                        ? List.of()
                        : store.clients().keySet().stream().sorted().toList(),
                plan == null ? List.of() : obstacles(source, state, plan),
                plan == null ? List.of() : FailedOperations.of(source, job),
                plan == null ? null : new ClusterJournal(new ClusterPair(source, source)).status(),
                runners.stream().map(StatusCommand::describe).toList(),
                store.history());
    }

    private static List<Finding> obstacles(Cluster source, JobState state, Plan plan) {
        Transitions.Next next = Transitions.after(state.stage());
        if (state.unfinishedHooks() != null || (next != Transitions.Next.RUN && next != Transitions.Next.CUTOVER)) {
            return List.of();
        }
        return ApplicationChecks.remembered(source, !state.target().isEmpty(), plan).stream()
                .filter(Finding::stops)
                .toList();
    }

    private static List<String> lateNames(Cluster source, Mapping rules) {
        Clock clock = Clock.of(source.stop());
        long deadline = clock.millis() + LOOK_MS;
        return LateNames.find(
                        Namespace.ofOldNames(new ClusterPair(source, source), rules), () -> clock.millis() > deadline)
                .stream()
                .map(pair -> pair.oldName().toString())
                .toList();
    }

    private static StatusReport.Runner describe(Runner runner) {
        Runner.Description about = runner.description();
        return new StatusReport.Runner(runner.name(), about.who(), about.command(), about.progress());
    }

    /** Every job that has a gate, or should have one. */
    public static List<StatusReport> list(Cluster source) {
        Catalogue catalogue = new CatalogueStore(source).glance();
        Set<String> jobs = new TreeSet<>(JobStore.jobs(source));
        catalogue.chain().stream().filter(CatalogueEntry::isOpen).forEach(entry -> jobs.add(entry.job()));
        return jobs.stream()
                .map(job -> status(source, job, null, catalogue))
                .filter(status -> !status.forgotten() && (status.epoch() > 0 || status.stage() == Stage.DAMAGED))
                .toList();
    }

    public static StatusReport pause(Cluster source, Plan plan, String who) {
        return steer(source, plan, new Change().set(Field.PAUSED, 1).logging(HistoryEntry.now(who, "pause", "")));
    }

    public static StatusReport resume(Cluster source, Plan plan, String who) {
        return steer(source, plan, new Change().remove(Field.PAUSED).logging(HistoryEntry.now(who, "resume", "")));
    }

    /** Holds until a later run is given a pace of its own. */
    public static StatusReport throttle(Cluster source, Plan plan, Limits change, String who) {
        Limits stored = new JobStore(source, plan.job()).read().limits();
        Limits limits = stored == null ? change : stored.changedBy(change);
        return steer(
                source,
                plan,
                new Change()
                        .set(Field.LIMITS, Json.write(limits))
                        .logging(HistoryEntry.now(who, "throttle", limits.describe())));
    }

    private static StatusReport steer(Cluster source, Plan plan, Change change) {
        new JobStore(source, plan.job()).steer(change);
        return status(source, plan.job(), plan);
    }
}
