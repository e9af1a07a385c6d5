package dev.retag.engine.sync;

import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.redis.feed.ChangeBacklog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A feed whose reports a test supplies. */
final class MemoryFeed implements ChangeFeed {
    /** Reports of acknowledged writes, which only a barrier brings in. */
    final List<NamePair> onTheWay = new ArrayList<>();

    boolean tracking = true;
    Runnable confirmNodes = () -> {};

    private final ChangeBacklog<NamePair> backlog = new ChangeBacklog<>(200_000, pair -> 0);

    @Override
    public boolean isTracking() {
        return tracking;
    }

    @Override
    public ChangeBacklog<NamePair> backlog() {
        return backlog;
    }

    @Override
    public <T> T unreported(List<NamePair> pairs, Supplier<T> write) {
        return write.get();
    }

    @Override
    public void barrier() {
        onTheWay.forEach(backlog::add);
        onTheWay.clear();
    }

    @Override
    public void confirmNodes() {
        confirmNodes.run();
    }

    @Override
    public void confirmConnections() {}

    @Override
    public void close() {}
}
