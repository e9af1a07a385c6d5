package dev.retag.engine.job;

import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes sure that a job's target cluster is the one it was started with, and is not its source. */
public final class TargetCluster {
    /** Connects to the target cluster, which the job then closes. */
    public interface Connector {
        /** The cluster that the operator named, else the one at the job's stored URL unless that is empty, else null. */
        @Nullable
        Cluster connect(String storedUrl);
    }

    private TargetCluster() {}

    public static ClusterPair connect(JobStore store, JobState state, Connector connector) {
        Cluster source = store.cluster();

        Cluster target = connector.connect(state.wasAborted() ? "" : state.target());
        if (target == null) {
            return new ClusterPair(source, source);
        }
        try {
            if (!Collections.disjoint(ids(source), ids(target))) {
                throw RetagException.refused("--target-url leads to the same cluster as --url. Leave it out to rename"
                        + " keys within one cluster.");
            }
            if (!state.isFresh()
                    && state.hasGate()
                    && !state.target().equals(target.access().url())
                    && !store.isTarget(target, state.text(Field.ID))) {
                throw mismatch(store.job(), state.target());
            }
            return new ClusterPair(source, target);
        } catch (RuntimeException e) {
            target.close();
            throw e;
        }
    }

    public static RetagException mismatch(String job, String target) {
        return RetagException.refused(
                target.isEmpty()
                        ? "Job " + job + " was started within one cluster. Leave out --target-url, or abort it first."
                        : "Job " + job + " moves keys to " + target + ". Give that cluster as --target-url.");
    }

    private static List<String> ids(Cluster cluster) {
        return cluster.topology().nodes().stream().map(ServerNode::id).toList();
    }
}
