package dev.retag.proxy.commands;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Renamer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** PUBSUB. Plain subscribers are counted on the node where they listen, and a shard channel's on its slot's. */
final class PubSubCommands {
    private PubSubCommands() {}

    static CompletableFuture<Reply> run(Executor client, Request request) {
        return switch (request.word(1)) {
            case "channels" ->
                client.askAny(request).thenApply(reply -> reply.isError() ? reply : channels(List.of(reply)));
            case "shardchannels" ->
                client.askAll(request).thenApply(replies -> Reply.merge(replies, PubSubCommands::channels));
            case "shardnumsub" ->
                client.askAll(request).thenApply(replies -> Reply.merge(replies, PubSubCommands::addCounts));
            case "numpat" -> {
                client.differs("PUBSUB NUMPAT", "patterns that may match a key event of an old name can count as one");
                yield client.askAny(request);
            }
            default -> client.askAny(request);
        };
    }

    private static Reply channels(List<Reply> replies) {
        return Reply.strings(replies.stream()
                .flatMap(reply -> reply.items().stream())
                .map(Reply::text)
                .filter(channel -> !channel.endsWith(Renamer.CARRIER) && !channel.startsWith("retag:"))
                .distinct()
                .toList());
    }

    /** Each reply has the same channels, each followed by its count. */
    private static Reply addCounts(List<Reply> replies) {
        List<Reply> totals = replies.get(0).items();
        for (Reply reply : replies.subList(1, replies.size())) {
            List<Reply> items = reply.items();
            for (int at = 1; at < totals.size(); at += 2) {
                totals.set(
                        at,
                        Reply.integer(totals.get(at).number() + items.get(at).number()));
            }
        }
        return replies.get(0).withItems(totals);
    }
}
