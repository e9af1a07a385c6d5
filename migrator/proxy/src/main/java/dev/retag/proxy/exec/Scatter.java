package dev.retag.proxy.exec;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.SharedPool;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An MGET or DEL whose keys are in several slots. Each part is a command of its own, and splits again if need be. */
final class Scatter {
    /** The share of the largest reply that is gathered. Putting the values in order takes two more copies. */
    private static final int GATHERED_SHARE = 4;

    private final Executor client;
    private final Attempt call;
    private final int limit;
    private long gathered;
    private boolean full;

    private Scatter(Executor client, Attempt call) {
        this.client = client;
        this.call = call;
        this.limit = client.services().limits().frameBytes() / GATHERED_SHARE;
    }

    static CompletableFuture<Reply> run(Executor client, Statement statement, Placement keys, Lane lane, Attempt call) {
        List<List<Integer>> groups = List.copyOf(keys.byPlace().values());
        Scatter scatter = new Scatter(client, call);
        SharedPool pool = client.connections().pool();
        Lane forParts = lane.apartIf(!statement.writes() && pool.readsMuch());
        List<CompletableFuture<Reply>> parts = groups.stream()
                .map(group -> scatter.gather(part(client, statement.only(group), forParts)))
                .toList();
        return Futures.all(parts).thenCompose(replies -> {
            client.pipeline().hold(-scatter.gathered);
            if (scatter.full && !client.pipeline().isDropped()) {
                pool.noteLargeRead();
            }
            Reply failure = Reply.merge(
                    replies.stream().filter(reply -> !isTooLarge(reply)).toList(), all -> Reply.OK);
            if (failure.isError()) {
                return completedFuture(failure);
            }
            return !statement.writes() && !call.isAlone() && replies.stream().anyMatch(Scatter::isTooLarge)
                    ? new StreamedValues(client, statement, lane.apartIf(true), call).run()
                    : completedFuture(statement.merge(groups, replies));
        });
    }

    static Attempt part(Executor client, Statement statement, Lane lane) {
        return new Attempt(client, new SingleCommand(client, statement, lane, false), lane).orOnReplica(statement);
    }

    static boolean isTooLarge(Reply reply) {
        return reply.isRefusal() && reply.isError("TOOLARGE");
    }

    private CompletableFuture<Reply> gather(Attempt part) {
        ByteArrayOutputStream pieces = new ByteArrayOutputStream(0);
        return part.streamingTo((bytes, from, to) -> {
                    if (makeRoom(to - from)) {
                        pieces.write(bytes, from, to - from);
                    }
                })
                .runAlone()
                .thenApply(reply -> {
                    boolean streamed = reply.size() == 0;
                    if ((streamed || reply.isAggregate()) && !makeRoom(reply.size())) {
                        return ReplyReader.tooLarge(limit);
                    }
                    return streamed ? Reply.copyOf(pieces.toByteArray(), 0, pieces.size()) : reply;
                });
    }

    /** The reads of one pipeline share the limit, and the one whose turn it is has all of it. */
    private boolean makeRoom(int bytes) {
        Pipeline pipeline = client.pipeline();
        full |= pipeline.isDropped()
                || bytes + (call.isAlone() || pipeline.isNext(call) ? gathered : pipeline.weight()) > limit;
        if (!full) {
            gathered += bytes;
            pipeline.hold(bytes);
        }
        return !full;
    }
}
