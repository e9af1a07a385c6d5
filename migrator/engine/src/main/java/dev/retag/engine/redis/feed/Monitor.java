package dev.retag.engine.redis.feed;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TrackingCommands;
import java.util.function.Consumer;

/** One node's MONITOR, on a connection of its own. It can halve the node's throughput, so close it soon. */
public final class Monitor implements AutoCloseable {
    private final Link link;
    private final DeadMansSwitch guard;

    private Monitor(Link link, DeadMansSwitch guard) {
        this.link = link;
        this.guard = guard;
    }

    /**
     * Every command that the node runs after this returns is reported, until the connection closes.
     *
     * @param lines gets each line for {@link MonitorLine#parse}, on the connection's thread
     * @throws ServerError if MONITOR is not allowed
     */
    public static Monitor open(Cluster cluster, ServerNode node, Consumer<byte[]> lines) {
        Link link = cluster.open(node);
        try {
            Monitor monitor = new Monitor(link, DeadMansSwitch.guarding(cluster, link));
            // Only a subscriber has an output limit. A server that refuses this is watched all the same.
            link.callAll(TrackingCommands.SUBSCRIBE);
            link.onUnasked(reply -> lines.accept(reply.bytes()));
            link.serving().call(Command.of("MONITOR"));
            return monitor;
        } catch (RuntimeException e) {
            // The guard ends with its connection.
            link.close();
            throw e;
        }
    }

    /** False once it is closed, or the server has dropped it: lines may be missing from then on. */
    public boolean isOpen() {
        return link.isOpen();
    }

    @Override
    public void close() {
        guard.close();
        link.close();
    }
}
