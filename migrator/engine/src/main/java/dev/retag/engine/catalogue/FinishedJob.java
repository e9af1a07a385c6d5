package dev.retag.engine.catalogue;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.redis.split.Relaxations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The evidence for {@code proxy --switched}, that a job's new names are live. With the wrong rules or cluster, the
 * application would find its keys gone, and write others in their place.
 *
 * <p>A job that exists must be done. If it was forgotten and left no entry in the catalogue, the keys themselves must
 * show the move. It is then entered, since all of them may have expired by the next start.
 */
public record FinishedJob(ClusterPair clusters, String job, Mapping rules) {
    private static final Logger LOG = LoggerFactory.getLogger(FinishedJob.class);

    /** Every start pays for this look. A tag that was never split is large, and shows in the first pages. */
    private static final int PAGES_OF_OLD_NAMES = 200;

    public void enter(Relaxations relaxations) {
        JobStore store = new JobStore(clusters.source(), job);
        JobEntry entry = new JobEntry(store);
        CatalogueEntry known = entry.get();
        if (known != null && known.isDone()) {
            requireSameRules(known.rules());
            if (!known.isOpen()
                    && !known.target().isEmpty()
                    && clusters.separate()
                    && !known.target().equals(clusters.targetUrl())
                    && hasNewName()) {
                entry.enterForgotten(rules, clusters.targetUrl(), Relaxations.fromFields(known.gate()));
            }
            return;
        }
        JobState state = entry.read(() -> read(store));
        if (state.hasGate() || state.stage() != Stage.NEW) {
            requireDone(store, state);
            return;
        }
        Map<String, String> note =
                clusters.target().call(Command.of("HGETALL", note())).texts();
        requireMoved(note.get("plan"));
        entry.enterForgotten(rules, clusters.targetUrl(), relaxations);
    }

    private void requireSameRules(@Nullable Mapping stored) {
        if (!rules.equals(stored)) {
            throw RetagException.refused(
                    "Job " + job + " moved its keys by other rules than this plan's. Give the plan that it ran with.");
        }
    }

    /** Whether keys have the new names and none has an old one, which is all that a job leaves that no proxy served. */
    public boolean hasMoved() {
        return findOldName(Integer.MAX_VALUE).isEmpty() && hasNewName();
    }

    /**
     * Refuses a switch that a proxy of release 0.2.0 with {@code --switched} would not follow. While it is idle it may have
     * no connection to a node, so only its note shows it.
     */
    public void refuseIfServedForGood(Chain chain, Direction direction) {
        chain.before(job, rules).forEach(earlier -> refuseIfNoted(clusters.source(), earlier.job()));
        if (direction == Direction.ROLLBACK) {
            refuseIfNoted(clusters.target(), job);
        }
    }

    private static void refuseIfNoted(Cluster cluster, String job) {
        if (hasNote(cluster, job)) {
            throw RetagException.refused(
                    "Nothing was switched, because a proxy of release 0.2.0 was started with --switched for job "
                            + job
                            + ", and would not follow. Replace each such proxy with one of this release, and say so with:"
                            + " redis-cli -c DEL '" + OwnKeys.ofJob(job, "switched") + "'. Then run again.");
        }
    }

    /** Whether a proxy of release 0.2.0 has served this job with {@code --switched}. */
    public static boolean hasNote(Cluster target, String job) {
        return target.call(Command.of("EXISTS", OwnKeys.ofJob(job, "switched"))).number() == 1;
    }

    /** The proxy's own user need not have the right to read the switch marks. */
    private JobState read(JobStore store) {
        try {
            return store.read(new SwitchMarks(clusters.source(), job, rules));
        } catch (ServerError denied) {
            return store.read();
        }
    }

    private Key note() {
        return OwnKeys.ofJob(job, "switched");
    }

    private void requireDone(JobStore store, JobState state) {
        if (state.stage() != Stage.DONE) {
            throw RetagException.refused("Job " + job + " is at stage " + state.stage()
                    + ", so its old names may be live. Leave out --switched until it is done.");
        }
        requireSameRules(state.rules());
        if (state.target().isEmpty() && clusters.separate()) {
            throw RetagException.refused("The job kept its keys on one cluster. Leave out --target-url.");
        }
        if (!state.target().isEmpty()
                && !(clusters.separate() && store.isTarget(clusters.target(), state.text(Field.ID)))) {
            throw RetagException.refused("The job moved keys to " + state.target() + ". Give that as --target-url.");
        }
    }

    /** @param served the rules that a proxy of release 0.2.0 has noted, if any */
    private void requireMoved(@Nullable String served) {
        if (served != null && !rules.equals(Mapping.fromJson(served))) {
            throw RetagException.refused("Job " + job
                    + " has been served by other rules than this plan's. Give the plan that it ran with. If the change is meant, delete "
                    + note() + " first.");
        }

        Optional<Key> old;
        try {
            old = findOldName(PAGES_OF_OLD_NAMES);
        } catch (ServerError denied) {
            if (served == null) {
                throw unproven("its keys cannot be listed (" + denied.getMessage() + ")", "Grant +scan.");
            }
            return;
        }
        // One stray write must not keep a proxy that has served these rules from starting again.
        if (old.isPresent() && (served == null || !hasNewName())) {
            throw unproven(
                    old.get() + " still has its old name",
                    "If it is left over from a job that was forgotten, delete it.");
        }
        if (served == null && !hasNewName()) {
            throw unproven(
                    "no key has one of its new names",
                    "If there really are no keys, accept no-match and run `retag migrate --writers-stopped` first.");
        }
        old.ifPresent(
                key -> LOG.warn("{} has an old name, which this proxy hides. Something writes round the proxy", key));
    }

    private RetagException unproven(String why, String otherwise) {
        return RetagException.refused("--switched is for keys that have moved, but this cluster has no job " + job
                + ", and " + why + ". Check the plan, --url and --target-url. " + otherwise);
    }

    private Optional<Key> findOldName(int pages) {
        return findOne(clusters.source(), rules.sources(), key -> rules.forward(key) != null, pages);
    }

    private boolean hasNewName() {
        return findOne(clusters.target(), rules.targets(), key -> rules.back(key) != null, Integer.MAX_VALUE)
                .isPresent();
    }

    private static Optional<Key> findOne(Cluster cluster, List<KeyPattern> patterns, Predicate<Key> wanted, int pages) {
        return cluster.retrying(() -> {
            try (KeyScan scan = new KeyScan(cluster, KeyScan.Scope.of(patterns), "")) {
                Optional<Key> found = Optional.empty();
                List<Key> page;
                for (int read = 0; found.isEmpty() && read < pages && (page = scan.next()) != null; read++) {
                    found = page.stream().filter(wanted).findFirst();
                }
                return found;
            }
        });
    }
}
