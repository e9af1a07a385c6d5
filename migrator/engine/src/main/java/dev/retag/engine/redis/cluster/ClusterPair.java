package dev.retag.engine.redis.cluster;

import dev.retag.engine.redis.wire.RetryPolicy;
import java.util.List;
import java.util.function.Supplier;

/** Where the old names and the new names live. They are one cluster unless the job has a target of its own. */
public record ClusterPair(Cluster source, Cluster target) {
    public boolean separate() {
        return !source.equals(target);
    }

    /** {@link Cluster#retrying} for work that involves both clusters. */
    public <T> T retrying(Supplier<T> work) {
        return RetryPolicy.retry(
                source.access().retryFor(), source.stop(), () -> all().forEach(Cluster::refresh), work);
    }

    /** Each cluster once. */
    public List<Cluster> all() {
        return separate() ? List.of(source, target) : List.of(source);
    }

    /** As the gate stores it: empty unless the target is a cluster of its own. */
    public String targetUrl() {
        return separate() ? target.access().url() : "";
    }

    /** Returns once every primary's replicas have all that was written. */
    public void awaitReplicas() {
        for (Cluster cluster : all()) {
            cluster.retrying(() -> {
                ReplicaBarrier.await(cluster, cluster.topology().primaries());
                return true;
            });
        }
    }
}
