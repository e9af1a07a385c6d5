package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;

import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.Connections;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.SharedPool;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One client's login, and its ways to the nodes. */
public final class ClientConnections {
    /** A server closes a connection that sends more than its limits allow, and those can be as low as 1 MB. */
    private static final int LARGE_REQUEST = 512 * 1024;

    private final Services services;
    private final List<NodeConnection> wrote = new ArrayList<>(0);
    private volatile Login login = Login.INITIAL;
    private @Nullable SharedPool pool;
    private @Nullable Connections own;
    private @Nullable Function<Node, NodeConnection> tracked;
    private Lane usual = Lane.SHARED;
    private boolean tracksReads = true;

    ClientConnections(Services services) {
        this.services = services;
    }

    /** Any thread may ask. */
    public Login login() {
        return login;
    }

    public boolean isLoggedIn() {
        return pool != null;
    }

    public SharedPool pool() {
        return requireNonNull(pool);
    }

    /** Takes over the claim on a pool; null logs the client out. Nothing of the client's may be running. */
    public void use(@Nullable SharedPool next) {
        SharedPool previous = pool;
        pool = next;
        Login wanted = next == null ? Login.INITIAL : next.login();
        // What a node tracks is lost with its connection, so a cache keeps its own through a change of protocol.
        Login kept = tracked == null ? login : login.withProtocol(wanted.protocol());
        login = wanted;
        if (next == null || !wanted.equals(kept)) {
            closeOwn();
        }
        if (next == null) {
            wrote.clear();
            usual = Lane.SHARED;
        }
        if (previous != null) {
            services.pools().release(previous);
        }
    }

    /** From now on its own connections are opened this way, with tracking on. Null ends that. */
    public void track(@Nullable Function<Node, NodeConnection> opener) {
        tracked = opener;
        tracksReads = true;
        closeOwn();
    }

    boolean isTracking() {
        return tracked != null;
    }

    /** For OPTIN and OPTOUT: a read that is not to be tracked goes down a shared connection. */
    public void trackReads(boolean on) {
        tracksReads = on;
    }

    /** A client that has used WAIT or read a large reply will do so again, and from now on holds up nobody else. */
    public void stopSharing() {
        usual = Lane.PRIVATE_IF_POSSIBLE;
    }

    public Lane lane(boolean writes, long bytes) {
        if (tracked != null && (writes || tracksReads)) {
            return Lane.PRIVATE;
        }
        return bytes >= LARGE_REQUEST ? Lane.PRIVATE_IF_POSSIBLE : usual;
    }

    /** The connection may still be opening, or have just failed to. */
    public NodeConnection to(Node node, Lane lane) {
        NodeConnection chosen = (lane == Lane.SHARED ? pool().shared() : own()).to(node);
        if (chosen.wasRefused() && pool().adoptNewerPassword()) {
            own().forgetFailures();
            return to(node, lane);
        }
        if (lane == Lane.PRIVATE_IF_POSSIBLE && chosen.failedToOpen()) {
            NodeConnection shared = pool().shared().to(node);
            return shared.isReady() ? shared : chosen;
        }
        return chosen;
    }

    /** The connections that it shares with nobody. */
    public List<NodeConnection> allOwn() {
        return own().all();
    }

    private Connections own() {
        if (own == null) {
            own = new Connections(tracked != null ? tracked : node -> pool().takePrivate(node));
        }
        return own;
    }

    private void closeOwn() {
        Connections previous = own;
        own = null;
        if (previous != null) {
            previous.close();
        }
    }

    /** The connections that have carried its writes since the last WAIT. */
    public List<NodeConnection> wrote() {
        return wrote;
    }

    void noteWrite(NodeConnection connection) {
        if (!wrote.contains(connection)) {
            // WAIT on a newer connection to a node covers what an earlier one wrote there.
            wrote.removeIf(known -> known.node().equals(connection.node()));
            wrote.add(connection);
        }
    }
}
