package dev.retag.proxy.exec;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An MGET or DEL whose keys are in several slots. Each part is a command of its own, and splits again if need be. */
final class Scatter {
    private Scatter() {}

    static CompletableFuture<Reply> run(Executor client, Statement statement, Placement keys, Lane lane) {
        List<List<Integer>> groups = List.copyOf(keys.byPlace().values());
        int limit = client.services().limits().frameBytes();
        long[] gathered = {0};
        List<CompletableFuture<Reply>> parts = groups.stream()
                .map(group -> new Attempt(client, new SingleCommand(client, statement.only(group), lane, false), lane)
                        .orOnReplica(statement)
                        .runAlone()
                        .thenApply(reply -> {
                            gathered[0] += reply.size();
                            return gathered[0] > limit ? ReplyReader.tooLarge(limit) : reply;
                        }))
                .toList();
        return Futures.all(parts).thenApply(replies -> statement.merge(groups, replies));
    }
}
