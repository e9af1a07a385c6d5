package dev.retag.proxy.exec;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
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

    private Scatter(Executor client, Attempt call) {
        this.client = client;
        this.call = call;
        this.limit = client.services().limits().frameBytes() / GATHERED_SHARE;
    }

    static CompletableFuture<Reply> run(Executor client, Statement statement, Placement keys, Lane lane, Attempt call) {
        List<List<Integer>> groups = List.copyOf(keys.byPlace().values());
        Scatter scatter = new Scatter(client, call);
        List<CompletableFuture<Reply>> parts = groups.stream()
                .map(group -> part(client, statement.only(group), lane).runAlone().thenApply(scatter::keep))
                .toList();
        return Futures.all(parts).thenCompose(replies -> {
            client.pipeline().hold(-scatter.gathered);
            Reply failure = Reply.merge(
                    replies.stream().filter(reply -> !isTooLarge(reply)).toList(), all -> Reply.OK);
            if (failure.isError()) {
                return completedFuture(failure);
            }
            return !statement.writes() && !call.isAlone() && replies.stream().anyMatch(Scatter::isTooLarge)
                    ? new StreamedValues(client, statement, lane, call).run()
                    : completedFuture(statement.merge(groups, replies));
        });
    }

    static Attempt part(Executor client, Statement statement, Lane lane) {
        return new Attempt(client, new SingleCommand(client, statement, lane, false), lane).orOnReplica(statement);
    }

    static boolean isTooLarge(Reply reply) {
        return reply.isRefusal() && reply.isError("TOOLARGE");
    }

    /** The reads of one pipeline share the limit, and the one whose turn it is has all of it. */
    private Reply keep(Reply reply) {
        if (!reply.isAggregate()) {
            return reply;
        }
        Pipeline pipeline = client.pipeline();
        if (reply.size() + (call.isAlone() || pipeline.isNext(call) ? gathered : pipeline.weight()) > limit) {
            return ReplyReader.tooLarge(limit);
        }
        gathered += reply.size();
        pipeline.hold(reply.size());
        return reply;
    }
}
