package dev.retag.proxy.upstream;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.client.names.Slots;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One loop's connections to the nodes, and what they show of each node's health. */
public final class Backend {
    private static final Logger LOG = LoggerFactory.getLogger(Backend.class);
    private static final long HEALTH_CHECK_MS = 250;
    private static final long TROUBLE_LASTS = SECONDS.toNanos(1);
    private static final int MAX_REDIRECTS = 5;

    private final Loop loop;
    private final Clusters clusters;
    private final String connectionName;
    private final int maxReplyBytes;
    private final Set<NodeConnection> connections = new HashSet<>();
    private final Map<Node, NodeConnection> control = new HashMap<>();
    private final Map<Node, Long> troubledAt = new HashMap<>();
    private long timeAwake;

    /** {@code connectionName} is what the server's CLIENT LIST shows. The fence finds a proxy's connections by it. */
    public Backend(Loop loop, Clusters clusters, String connectionName, int maxReplyBytes) {
        this.loop = loop;
        this.clusters = clusters;
        this.connectionName = connectionName;
        this.maxReplyBytes = maxReplyBytes;
        loop.every(HEALTH_CHECK_MS, this::checkHealth);
    }

    private void checkHealth() {
        timeAwake += MILLISECONDS.toNanos(HEALTH_CHECK_MS);
        troubledAt.values().removeIf(time -> timeAwake - time > TROUBLE_LASTS);
        for (NodeConnection connection : List.copyOf(connections)) {
            if (connection.checkHealth(timeAwake, topology())) {
                troubledAt.put(connection.node(), timeAwake);
            }
        }
    }

    /** Nanoseconds that leave out the loop's own stalls, so that a proxy which is short of CPU blames no node for it. */
    long timeAwake() {
        return timeAwake;
    }

    public Loop loop() {
        return loop;
    }

    public Clusters clusters() {
        return clusters;
    }

    public Topology topology() {
        return clusters.topology();
    }

    String connectionName() {
        return connectionName;
    }

    int maxReplyBytes() {
        return maxReplyBytes;
    }

    public int connectionCount() {
        return connections.size();
    }

    public NodeConnection connect(Node node, Login login, Purpose purpose) {
        NodeConnection connection = new NodeConnection(this, node, login, purpose);
        connections.add(connection);
        return connection;
    }

    void onClosed(NodeConnection connection, boolean unexpected) {
        connections.remove(connection);
        if (unexpected) {
            clusters.suspect(connection.node().onTarget());
        }
        if (unexpected && !connection.opened().isDone()) {
            troubledAt.put(connection.node(), timeAwake);
        }
    }

    /** Whether the node has just failed to answer, or to accept a connection. */
    public boolean isTroubled(Node node) {
        return troubledAt.containsKey(node);
    }

    /**
     * The primaries, for a command that names no key: first the one that had the old tag, and last those in trouble.
     * Every proxy has the same first choice, so PUBLISH counts the subscribers of all.
     */
    public List<Node> byPreference(Naming naming, boolean onTarget) {
        Node usual = usualNode(naming);
        return topology().cluster(onTarget).primaries().stream()
                .sorted(Comparator.comparing(this::isTroubled).thenComparing(node -> !node.equals(usual)))
                .toList();
    }

    /** The first of {@link #byPreference} on the home cluster. */
    public Node defaultNode(Naming naming) {
        Node usual = usualNode(naming);
        return usual != null && !isTroubled(usual)
                ? usual
                : byPreference(naming, false).get(0);
    }

    private @Nullable Node usualNode(Naming naming) {
        return topology().owner(Math.max(0, naming.firstOldSlot()));
    }

    /** The proxy's own login, read anew. Nothing that a client sent may go down a connection that has it. */
    public Login ownLogin(Node node, int protocol) {
        Endpoint endpoint = clusters.endpoint(node.onTarget());
        Credentials credentials;
        try {
            credentials = endpoint.credentials().get();
        } catch (RuntimeException e) {
            LOG.warn("Cannot read the proxy's password: {}", e.getMessage());
            credentials = Credentials.NONE;
        }
        return new Login(credentials, protocol, endpoint.database(), false);
    }

    private NodeConnection control(Node node) {
        NodeConnection connection = control.get(node);
        if (connection == null || connection.isClosed()) {
            control.values().removeIf(NodeConnection::isClosed);
            connection = connect(node, ownLogin(node, 2), Purpose.of(Purpose.Kind.CONTROL, push -> false));
            control.put(node, connection);
        }
        return connection;
    }

    public CompletableFuture<Reply> askAsProxy(Node node, Request request) {
        return control(node).ask(request);
    }

    /** To the owner of a {@link Location#place}, following redirects. */
    public CompletableFuture<Reply> askAsProxy(int place, Request request) {
        Node owner = topology().owner(place);
        return owner == null
                ? completedFuture(Reply.refusal("no node serves slot " + place % Slots.COUNT))
                : follow(owner, false, request, MAX_REDIRECTS);
    }

    private CompletableFuture<Reply> follow(Node node, boolean asking, Request request, int redirectsLeft) {
        NodeConnection connection = control(node);
        return Futures.unlessError(connection.opened(), ok -> {
                    if (asking) {
                        connection.send(Redirect.ASKING, Receiver.IGNORE);
                    }
                    return connection.ask(request);
                })
                .thenCompose(reply -> {
                    Redirect redirect = redirectsLeft == 0 ? null : Redirect.read(reply, node, clusters);
                    return redirect == null
                            ? completedFuture(reply)
                            : follow(redirect.node(), redirect.asking(), request, redirectsLeft - 1);
                });
    }
}
