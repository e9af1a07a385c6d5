package dev.retag.engine.sync;

import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.cluster.SharedBarrier;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.cluster.Tracker;
import dev.retag.engine.redis.wire.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A change feed by CLIENT TRACKING. Where that is not allowed, it still notices a failover or a moved slot. */
final class TrackingFeed implements ChangeFeed {
    private final Namespace standby;
    private final ChangeBacklog backlog;
    private final OwnWriteFilter ownWrites = new OwnWriteFilter();
    private final List<Tracker> trackers = new ArrayList<>();
    private final Map<Namespace, TopologyStamp> stamps = new LinkedHashMap<>();
    private final SharedBarrier barrier = Tracker.barrierOf(trackers);

    private TrackingFeed(KeyRange keys, Clock clock) {
        this.standby = keys.standby();
        this.backlog = new ChangeBacklog(clock);
    }

    /** A feed that sees nothing, for a copy that is verified later. */
    static ChangeFeed none(KeyRange keys, Clock clock) {
        return new TrackingFeed(keys, clock);
    }

    static ChangeFeed ofBothNames(KeyRange keys, Clock clock) {
        return open(keys, true, clock);
    }

    /** The live names' nodes are only watched for a restart or a flush. */
    static ChangeFeed ofStandbyNames(KeyRange keys, Clock clock) {
        return open(keys, false, clock);
    }

    static boolean isAllowed(ClusterPair clusters) {
        return clusters.all().stream().allMatch(cluster -> cluster.allows(Right.TRACKING));
    }

    private static ChangeFeed open(KeyRange keys, boolean liveToo, Clock clock) {
        TrackingFeed feed = new TrackingFeed(keys, clock);
        try {
            feed.track(keys.live(), keys.slots(), liveToo);
            feed.track(keys.standby(), keys.slots(), true);
            return feed;
        } catch (RuntimeException e) {
            feed.close();
            throw e;
        }
    }

    private void track(Namespace side, SlotSet slots, boolean names) {
        TopologyStamp stamp = TopologyStamp.of(side.cluster(), side.scope(slots).slots());
        stamps.put(side, stamp);
        List<byte[]> prefixes =
                names ? side.patterns().stream().map(KeyPattern::prefix).toList() : List.of();
        boolean written = side.isNew() == standby.isNew();
        for (Node node : isAllowed(side.clusters()) ? stamp.nodes() : List.<Node>of()) {
            trackers.add(Tracker.open(side.cluster(), node, prefixes, name -> {
                NamePair pair = written && ownWrites.drops(name) ? null : side.pairOf(name);
                if (pair != null && slots.contains(pair.newName().slot())) {
                    backlog.add(pair);
                }
            }));
        }
    }

    @Override
    public boolean isTracking() {
        return !trackers.isEmpty();
    }

    @Override
    public ChangeBacklog backlog() {
        return backlog;
    }

    @Override
    public void barrier() {
        barrier.pass();
    }

    @Override
    public <T> T unreported(List<NamePair> pairs, Supplier<T> write) {
        return ownWrites.dropDuring(standby.names(pairs), write, this::barrier);
    }

    @Override
    public void confirmNodes() {
        stamps.forEach((side, stamp) -> stamp.confirm(side.cluster()));
    }

    @Override
    public void confirmConnections() {
        trackers.forEach(Tracker::confirm);
    }

    @Override
    public void close() {
        trackers.forEach(Tracker::close);
    }
}
