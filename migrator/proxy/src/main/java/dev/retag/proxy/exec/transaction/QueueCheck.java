package dev.retag.proxy.exec.transaction;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.FutureReply;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Refusals;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A node that is out of memory or busy refuses to queue any command. The proxy queues them itself, so it asks a node
 * that may be in that state, with a transaction that does nothing. A healthy node is not asked.
 */
final class QueueCheck {
    private static final List<Request> HARMLESS = List.of(Request.of("PING"));
    private static final long PATIENCE_MS = 1000;

    private QueueCheck() {}

    /** The node to ask before this command is queued after those, or null. */
    static @Nullable Node suspect(Executor client, Statement statement, List<Statement> queued) {
        Backend backend = client.services().backend();
        Refusals refusals = backend.clusters().refusals();
        if (!refusals.isAnySuspected(client.loop().nanoTime())) {
            return null;
        }
        Statement keyed = statement.keys().length > 0 || queued.isEmpty() ? statement : queued.get(0);
        Node node = keyed.keys().length == 0
                ? backend.defaultNode(client.naming())
                : backend.topology()
                        .owner(client.naming().locate(keyed.keys()[0]).place());
        return node != null && refusals.isSuspected(node) ? node : null;
    }

    /** The node's OOM or BUSY, or else OK. */
    static CompletableFuture<Reply> ask(Executor client, Node node) {
        NodeConnection connection = client.connections().to(node, Lane.SHARED);
        Multi multi = new Multi();
        return Futures.unlessError(connection.opened(), ok -> {
                    FutureReply exec = new FutureReply();
                    multi.send(connection, false, HARMLESS, exec);
                    return exec;
                })
                .applyToEither(client.loop().pause(PATIENCE_MS), multi::cause)
                .thenApply(reply -> {
                    client.services()
                            .backend()
                            .clusters()
                            .refusals()
                            .onError(node, reply, client.loop().nanoTime());
                    return Refusals.isRefusal(reply) ? reply : Reply.OK;
                });
    }
}
