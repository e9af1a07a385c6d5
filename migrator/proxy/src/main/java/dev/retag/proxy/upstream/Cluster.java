package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cluster, with its topology kept fresh from the control loop. Any thread may read it. */
public final class Cluster {
    private static final long PERIOD = SECONDS.toNanos(2);
    private static final long LEAST_PERIOD = MILLISECONDS.toNanos(50);
    private static final long ANSWER_TIMEOUT = SECONDS.toNanos(1);

    private final Endpoint endpoint;
    private final Loop control;
    private final List<Node> seeds;

    private volatile Topology topology;
    private volatile boolean stale;
    private String lastSlots = "";
    private long askedAt = System.nanoTime();
    private boolean asking;
    private int turn;

    public Cluster(Endpoint endpoint, Loop control) {
        this.endpoint = endpoint;
        this.control = control;
        this.seeds = endpoint.seeds().stream()
                .map(seed -> Node.parse(this, seed, ""))
                .toList();
        this.topology = Topology.unknown(seeds);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public Topology topology() {
        return topology;
    }

    /** Reads the topology from the first seed that answers, and keeps it fresh from then on. Gives the last error. */
    public Reply discover() {
        Reply reply = Reply.refusal("no node is given");
        for (Node seed : seeds) {
            reply = control.await(() -> refresh(seed));
            if (!reply.isError()) {
                control.every(LEAST_PERIOD, this::refreshIfDue);
                break;
            }
        }
        return reply;
    }

    /** Whether a URL, {@code redis[s]://host:port[/database]}, is that of a seed or a node of this cluster. */
    public boolean hasAddressOf(String url) {
        String[] parts = url.substring(url.indexOf("//") + 2).split("/", -1);
        Node node = Node.parse(this, parts[0], "");
        return (parts.length > 1 ? parts[1] : "0").equals(Integer.toString(endpoint.database()))
                && (seeds.contains(node) || topology.nodes().contains(node));
    }

    /** Has the topology read again soon, after a redirect or a failed connection. */
    public void suspect() {
        stale = true;
    }

    /** Nodes take turns, because one that is cut off goes on describing the cluster as it last saw it. */
    private void refreshIfDue() {
        long waited = System.nanoTime() - askedAt;
        if (asking ? waited > ANSWER_TIMEOUT : stale || waited > PERIOD) {
            stale = false;
            asking = true;
            askedAt = System.nanoTime();
            List<Node> nodes = Stream.concat(topology.nodes().stream(), seeds.stream())
                    .distinct()
                    .toList();
            Loop.then(refresh(nodes.get(Math.floorMod(turn++, nodes.size()))), reply -> {
                asking = false;
                stale = stale || reply.isError();
            });
        }
    }

    private CompletableFuture<Reply> refresh(Node node) {
        return control.askAsProxy(node, Request.of("CLUSTER", "SLOTS")).thenApply(reply -> {
            if (reply.isError()) {
                return reply;
            }
            if (reply.items().isEmpty()) {
                return Reply.refusal(node + " knows of no slots");
            }
            if (!reply.toString().equals(lastSlots)) {
                lastSlots = reply.toString();
                topology = Topology.read(node, reply, seeds);
            }
            return reply;
        });
    }

    /** The same in every process, so that {@link Topology#stamp} is. */
    @Override
    public int hashCode() {
        return 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }
}
