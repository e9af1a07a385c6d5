package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The names of changed keys, from the primaries of some slots. Anything that could hide a change is thrown as a
 * {@link TransientFault}. Where CLIENT TRACKING is not allowed, it still notices a failover or a moved slot.
 */
public final class NameFeed implements AutoCloseable {
    private final List<Tracker> trackers = new ArrayList<>();
    private final List<Runnable> nodeChecks = new ArrayList<>();
    private final SharedBarrier barrier = Tracker.barrierOf(trackers);

    public static boolean isAllowed(ClusterPair clusters) {
        return clusters.all().stream().allMatch(cluster -> cluster.allows(Right.TRACKING));
    }

    /** Adds these slots' primaries to those that {@link #confirmNodes} checks, and returns them. */
    public List<ServerNode> watchNodes(Cluster cluster, SlotSet slots) {
        TopologyStamp stamp = TopologyStamp.of(cluster, slots);
        nodeChecks.add(() -> stamp.confirm(cluster));
        return stamp.nodes();
    }

    /** Comes before the first barrier. The listener runs on a connection's thread. */
    public void track(Cluster cluster, List<ServerNode> nodes, List<byte[]> prefixes, Consumer<Key> changed) {
        int proven = trackers.size();
        listen(cluster, nodes, prefixes, changed);
        trackers.subList(proven, trackers.size()).forEach(Tracker::prove);
    }

    /** The same without the test writes, for which {@link #prove} must follow. */
    void listen(Cluster cluster, List<ServerNode> nodes, List<byte[]> prefixes, Consumer<Key> changed) {
        nodes.forEach(node -> trackers.add(Tracker.open(cluster, node, prefixes, changed)));
    }

    /** A barrier that also shows, by a write, that each node reports its changes. */
    void prove() {
        trackers.forEach(Tracker::prove);
    }

    public boolean isTracking() {
        return !trackers.isEmpty();
    }

    /** Returns once every write acknowledged so far has been reported. */
    public void barrier() {
        barrier.pass();
    }

    /** Confirms that the nodes that are listened to are still those that take the writes. */
    public void confirmNodes() {
        nodeChecks.forEach(Runnable::run);
    }

    /** Confirms, without a round trip, that no connection has been lost. */
    public void confirmConnections() {
        trackers.forEach(Tracker::confirm);
    }

    @Override
    public void close() {
        trackers.forEach(Tracker::close);
    }
}
