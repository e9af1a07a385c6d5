package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** WAIT and WAITAOF. Each covers only the writes of its own connection, so it goes down all that carried the client's. */
final class ReplicaWait {
    /** A shared connection is blocked this long at a time, and then left to its other clients. */
    private static final long SLICE_MS = 10;

    private static final long PAUSE_MS = 200;

    private ReplicaWait() {}

    static CompletableFuture<Reply> run(Executor client, Request request) {
        // A client that waits once will wait again, and from now on holds up nobody else.
        client.connections().stopSharing();
        List<NodeConnection> carriers = List.copyOf(client.connections().wrote());
        if (carriers.isEmpty() || IntStream.range(1, request.size()).anyMatch(at -> request.count(at) < 0)) {
            return client.connections()
                    .to(client.services().backend().defaultNode(client.naming()), Lane.PRIVATE_IF_POSSIBLE)
                    .ask(request);
        }
        long began = client.loop().nanoTime();
        return Futures.all(carriers.stream()
                        .map(connection -> (!connection.isShared()
                                        ? connection.ask(request)
                                        : inSlices(client, connection, request, began))
                                .thenApply(reply -> {
                                    if (!connection.isClosed() && !isDemoted(reply)) {
                                        return reply;
                                    }
                                    // Nothing can vouch for those writes any more. That is said once.
                                    client.connections().wrote().remove(connection);
                                    return none(request);
                                }))
                        .toList())
                .thenApply(replies -> {
                    Reply lowest = Reply.merge(replies, ReplicaWait::lowest);
                    if (isMet(request, lowest)) {
                        client.connections().wrote().clear();
                    }
                    return lowest;
                });
    }

    private static boolean isDemoted(Reply reply) {
        return reply.isError()
                && reply.text().matches("UNBLOCKED force unblock .*|ERR WAIT(AOF)? cannot be used with replica .*");
    }

    private static Reply none(Request request) {
        return request.is(0, "wait") ? Reply.integer(0) : Reply.array(Reply.integer(0), Reply.integer(0));
    }

    private static CompletableFuture<Reply> inSlices(
            Executor client, NodeConnection connection, Request request, long began) {
        long timeout = request.count(request.size() - 1);
        Request slice = request.with(request.size() - 1, Long.toString(SLICE_MS));
        Loop loop = client.loop();
        return Futures.repeat(
                loop,
                () -> connection.ask(slice).thenCompose(reply -> {
                    long left = timeout == 0
                            ? PAUSE_MS
                            : timeout - NANOSECONDS.toMillis(client.loop().nanoTime() - began);
                    if (reply.isError() || isMet(request, reply) || left <= 0 || client.hasHungUp()) {
                        return completedFuture(Optional.of(reply));
                    }
                    return loop.pause(Math.min(left, PAUSE_MS)).thenApply(over -> Optional.<Reply>empty());
                }));
    }

    private static List<Reply> counts(Reply reply) {
        return reply.isAggregate() ? reply.items() : List.of(reply);
    }

    private static boolean isMet(Request request, Reply reply) {
        List<Reply> counts = counts(reply);
        return !reply.isError()
                && IntStream.range(0, counts.size()).allMatch(i -> counts.get(i).number() >= request.count(i + 1));
    }

    private static Reply lowest(List<Reply> replies) {
        List<Reply> lowest = IntStream.range(0, counts(replies.get(0)).size())
                .mapToObj(i -> Collections.min(
                        replies.stream().map(reply -> counts(reply).get(i)).toList(),
                        Comparator.comparingLong(Reply::number)))
                .toList();
        return replies.get(0).isAggregate() ? Reply.array(lowest) : lowest.get(0);
    }
}
