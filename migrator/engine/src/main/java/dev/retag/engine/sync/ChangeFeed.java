package dev.retag.engine.sync;

import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.redis.feed.ChangeBacklog;

/** The keys that change. Anything that could hide a change is thrown as a {@link TransientFault}. */
interface ChangeFeed extends KeyStore.OwnWrites, AutoCloseable {
    /** False if it reports nothing. */
    boolean isTracking();

    ChangeBacklog<NamePair> backlog();

    /** Returns once every write acknowledged so far is in the backlog. */
    void barrier();

    /** Confirms that the nodes that are listened to are still those that take the writes. */
    void confirmNodes();

    /** Confirms, without a round trip, that no connection has been lost. */
    void confirmConnections();

    @Override
    void close();
}
