package dev.retag.proxy.session;

import dev.retag.proxy.io.Peer;
import java.util.concurrent.atomic.AtomicLong;

/** What CLIENT LIST shows of a client. Any thread may read it. */
public final class Identity {
    private static final AtomicLong IDS = new AtomicLong();

    public final long id = IDS.incrementAndGet();
    public final Peer peer;
    public final long connectedAt;
    public volatile String name = "";
    public volatile String library = "";
    public volatile String libraryVersion = "";

    /** Not volatile, since it is set for every command and may be a little out of date. */
    public String lastCommand = "NULL";

    Identity(Peer peer, long connectedAt) {
        this.peer = peer;
        this.connectedAt = connectedAt;
    }
}
