package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The connections of one login. They outlast their last client, for applications that connect for each request. */
public final class SharedPool {
    private static final long LARGE_READS_LAST = MINUTES.toNanos(1);

    private final Login login;
    private final Map<String, Credentials> newest;
    private final Backend backend;
    private final Connections shared;
    private final ReplicaConnections replicas;
    private final Set<String> allowed = new HashSet<>();
    private final Set<String> denied = new HashSet<>();
    private final Map<Node, NodeConnection> standby = new HashMap<>();
    private Login dialling;
    private long largeReadAt;
    private int topologyStamp;
    boolean accepted;
    int clients;
    long idleSince;

    /** @param newest the last password that the cluster accepted for each user */
    SharedPool(Backend backend, Login login, Map<String, Credentials> newest) {
        this.backend = backend;
        this.login = login;
        this.dialling = login;
        this.newest = newest;
        this.shared = new Connections(node -> backend.connect(node, dialling, Purpose.SHARED));
        this.replicas = new ReplicaConnections(backend, () -> dialling);
    }

    public Login login() {
        return login;
    }

    /** What a new connection for these clients logs in with. */
    public Login dialling() {
        return dialling;
    }

    public Connections shared() {
        return shared;
    }

    public ReplicaConnections replicas() {
        return replicas;
    }

    /**
     * A connection for one client alone. Another is then kept open for the next, so that its blocking command is not
     * overtaken by what other clients send during a handshake.
     */
    public NodeConnection takePrivate(Node node) {
        standby.values().removeIf(NodeConnection::isClosed);
        NodeConnection waiting = standby.remove(node);
        NodeConnection taken = waiting != null ? waiting : backend.connect(node, dialling, Purpose.PRIVATE);
        Futures.then(taken.opened(), reply -> {
            if (!reply.isError() && clients > 0) {
                standby.computeIfAbsent(node, any -> backend.connect(node, dialling, Purpose.PRIVATE));
            }
        });
        return taken;
    }

    /** A split MGET of one of its clients was too large to gather. */
    public void noteLargeRead() {
        largeReadAt = backend.loop().nanoTime();
    }

    /** Whether that happened lately, so that the next such reply should not stand before other clients' replies. */
    public boolean readsMuch() {
        return largeReadAt != 0 && backend.loop().nanoTime() - largeReadAt < LARGE_READS_LAST;
    }

    void close() {
        shared.close();
        replicas.close();
        standby.values().forEach(NodeConnection::retire);
    }

    /** The cluster has just accepted this login. */
    public void accept() {
        accepted = true;
        newest.put(login.credentials().user(), login.credentials());
        connectToAll();
    }

    /** While the password is known to be good. A server keeps a connection when its password changes. */
    void connectToAll() {
        Topology topology = backend.topology();
        if (topologyStamp != topology.stamp()) {
            topologyStamp = topology.stamp();
            topology.cluster(false).primaries().forEach(shared::to);
            topology.cluster(true).primaries().forEach(shared::to);
        }
    }

    /** Whether its clients would still be logged in at a node. Deleting a user closes all of its connections. */
    public boolean isStillLoggedIn() {
        return shared.anyReady();
    }

    /** After a refused login: takes the password with which another client has since logged in as this user. */
    public boolean adoptNewerPassword() {
        Credentials newer = newest.get(login.credentials().user());
        if (newer == null || newer.equals(dialling.credentials()) || !isStillLoggedIn()) {
            return false;
        }
        dialling = login.withCredentials(newer);
        shared.forgetFailures();
        return true;
    }

    /** Notes the server's verdict on a command that the proxy sends for these clients, such as MULTI. */
    public void noteRight(String command, boolean granted) {
        (granted ? allowed : denied).add(command);
        (granted ? denied : allowed).remove(command);
    }

    public boolean isKnownAllowed(String command) {
        return allowed.contains(command);
    }

    public boolean hasVerdictOn(String command) {
        return isKnownAllowed(command) || isKnownDenied(command);
    }

    public boolean isKnownDenied(String command) {
        return denied.contains(command);
    }
}
