package dev.retag.engine.redis.feed;

import dev.retag.engine.Workers;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a server drop a feed by itself if this process freezes. A feed that nobody reads grows in the server's memory,
 * and its output limit of 32 MB is more than a full node has.
 *
 * <p>A second connection blocks in WAIT with a CLIENT KILL queued behind it. Closing that connection discards the kill,
 * so a running process replaces it again and again. Where WAIT or CLIENT KILL is denied, only the output limit is left.
 */
public final class DeadMansSwitch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeadMansSwitch.class);
    private static final long FIRES_AFTER_MS = 3_000;
    private static final long RENEW_EVERY_MS = 750;
    private static final int MORE_REPLICAS_THAN_ANY_NODE_HAS = 1_000;

    private final CountDownLatch closed = new CountDownLatch(1);

    private DeadMansSwitch() {}

    /** Call it before the feed begins, while its connection still answers commands. */
    public static DeadMansSwitch guarding(Cluster cluster, Link feed) {
        DeadMansSwitch guard = new DeadMansSwitch();
        ServerReply id =
                feed.serving().callAll(List.of(Command.of("CLIENT", "ID"))).get(0);
        if (!id.isError() && cluster.allows(Right.WAIT)) {
            Link first = arm(cluster, feed.node(), id.number());
            Workers.daemon("retag-dead-mans-switch", () -> guard.renew(cluster, feed, id.number(), first))
                    .start();
        }
        return guard;
    }

    private static Link arm(Cluster cluster, ServerNode node, long feedId) {
        Link link = cluster.open(node);
        var unused = link.send(List.of(
                Command.of("WAIT", MORE_REPLICAS_THAN_ANY_NODE_HAS, FIRES_AFTER_MS),
                Command.of("CLIENT", "KILL", "ID", feedId)));
        return link;
    }

    /** A client id is valid only until the server restarts, so this ends with the feed's connection. */
    private void renew(Cluster cluster, Link feed, long feedId, Link first) {
        Link armed = first;
        try {
            while (!closed.await(RENEW_EVERY_MS, TimeUnit.MILLISECONDS) && feed.isOpen()) {
                Link previous = armed;
                armed = arm(cluster, feed.node(), feedId);
                previous.close();
            }
        } catch (InterruptedException | RuntimeException e) {
            LOG.debug("The feed of {} can no longer be guarded, so it ends: {}", feed.node(), e.getMessage());
            feed.close();
        } finally {
            armed.close();
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
