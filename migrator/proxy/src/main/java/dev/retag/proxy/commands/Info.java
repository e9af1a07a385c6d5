package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** INFO and ROLE. The text is one primary's, and what it counts of keys and their clients is that of all. */
final class Info {
    private static final long PATIENCE_MS = 1000;

    /** Redisson has its locks wait for this many replicas, so it is the lowest count. */
    private static final String REPLICAS = "connected_slaves";

    private static final Pattern MERGED = Pattern.compile("(?m)^(" + REPLICAS
            + "|blocked_clients|expired_keys|evicted_keys|keyspace_hits|keyspace_misses|rdb_changes_since_last_save"
            + "|tracking_total_keys|tracking_total_items):(\\d+)");

    private Info() {}

    /** @param clients how many this proxy has */
    static CompletableFuture<Reply> run(Executor client, Request request, int clients) {
        return Futures.unlessError(client.askAny(request), reply -> {
            if (request.is(0, "role")) {
                return completedFuture(Reply.array(Reply.bulk("master"), Reply.integer(0), Reply.array()));
            }
            String text = reply.text()
                    .replaceAll("(?m)^slave\\d+:.*\r\n", "")
                    .replaceFirst("(?m)^connected_clients:\\d+", "connected_clients:" + clients);
            if (!MERGED.matcher(text).find()) {
                return completedFuture(Reply.verbatim(client.protocol(), text));
            }
            CompletableFuture<Reply> late = client.loop().pause(PATIENCE_MS);
            return Futures.all(client.primaries().stream()
                            .filter(node -> !client.services().backend().isTroubled(node))
                            .map(node -> client.ask(node, request).applyToEither(late, any -> any))
                            .toList())
                    .thenApply(replies -> Reply.verbatim(client.protocol(), merge(text, replies)));
        });
    }

    private static String merge(String text, List<Reply> replies) {
        Map<String, Long> merged = new HashMap<>();
        replies.stream()
                .flatMap(reply -> MERGED.matcher(reply.text()).results())
                .forEach(field -> merged.merge(
                        field.group(1),
                        Long.parseLong(field.group(2)),
                        field.group(1).equals(REPLICAS) ? Math::min : Long::sum));
        return MERGED.matcher(text)
                .replaceAll(field ->
                        field.group(1) + ":" + merged.getOrDefault(field.group(1), Long.parseLong(field.group(2))));
    }
}
