package dev.retag.engine.sync;

import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.feed.ChangeBacklog;
import dev.retag.engine.redis.feed.NameFeed;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.List;
import java.util.function.Supplier;

/** A change feed by CLIENT TRACKING. Where that is not allowed, it still notices a failover or a moved slot. */
final class TrackingFeed implements ChangeFeed {
    private static final int MAX_WAITING_KEYS = 200_000;

    private final Namespace standby;
    private final ChangeBacklog<NamePair> backlog = new ChangeBacklog<>(
            MAX_WAITING_KEYS, pair -> pair.oldName().length() + pair.newName().length());
    private final OwnWriteFilter ownWrites = new OwnWriteFilter();
    private final NameFeed feed = new NameFeed();

    private TrackingFeed(KeyRange keys) {
        this.standby = keys.standby();
    }

    /** A feed that sees nothing, for a copy that is verified later. */
    static ChangeFeed none(KeyRange keys) {
        return new TrackingFeed(keys);
    }

    static ChangeFeed ofBothNames(KeyRange keys) {
        return open(keys, prefixes(keys.live()));
    }

    /** The live names' nodes are only watched for a restart or a flush. */
    static ChangeFeed ofStandbyNames(KeyRange keys) {
        return open(keys, List.of());
    }

    private static ChangeFeed open(KeyRange keys, List<byte[]> livePrefixes) {
        TrackingFeed feed = new TrackingFeed(keys);
        try {
            feed.track(keys.live(), keys.slots(), livePrefixes);
            feed.track(keys.standby(), keys.slots(), prefixes(keys.standby()));
            return feed;
        } catch (RuntimeException e) {
            feed.close();
            throw e;
        }
    }

    private static List<byte[]> prefixes(Namespace side) {
        return side.patterns().stream().map(KeyPattern::prefix).toList();
    }

    private void track(Namespace side, SlotSet slots, List<byte[]> prefixes) {
        List<ServerNode> nodes =
                feed.watchNodes(side.cluster(), side.scope(slots).slots());

        boolean written = side.isNew() == standby.isNew();
        if (NameFeed.isAllowed(side.clusters())) {
            feed.track(side.cluster(), nodes, prefixes, name -> {
                NamePair pair = written && ownWrites.drops(name) ? null : side.pairOf(name);
                if (pair != null && slots.contains(pair.newName().slot())) {
                    backlog.add(pair);
                }
            });
        }
    }

    @Override
    public boolean isTracking() {
        return feed.isTracking();
    }

    @Override
    public ChangeBacklog<NamePair> backlog() {
        return backlog;
    }

    @Override
    public void barrier() {
        feed.barrier();
    }

    @Override
    public <T> T unreported(List<NamePair> pairs, Supplier<T> write) {
        return ownWrites.dropDuring(standby.names(pairs), write, this::barrier);
    }

    @Override
    public void confirmNodes() {
        feed.confirmNodes();
    }

    @Override
    public void confirmConnections() {
        feed.confirmConnections();
    }

    @Override
    public void close() {
        feed.close();
    }
}
