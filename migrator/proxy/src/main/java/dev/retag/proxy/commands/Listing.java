package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** SCAN, KEYS, RANDOMKEY and DBSIZE, over the whole cluster and with each key once. */
final class Listing {
    private static final int RANDOM_TRIES = 10;
    private static final int DEFAULT_COUNT = 10;

    /** Up to this many stored names, DBSIZE counts them one by one. That takes the nodes about a microsecond each. */
    private static final int MAX_COUNTED = 200_000;

    private Listing() {}

    static CompletableFuture<Reply> run(Executor client, Request request) {
        return switch (request.word(0)) {
            case "scan" -> scan(client, request);
            // By pages, so that memory goes only to the keys that match. The server first says whether the user may run
            // KEYS.
            case "keys" ->
                Futures.unlessError(
                        client.askAny(Request.of("KEYS", "retag:{none}")),
                        allowed -> collect(client, request.text(1), Integer.MAX_VALUE));
            case "randomkey" -> randomKey(client, request, RANDOM_TRIES);
            default -> size(client, request);
        };
    }

    private static CompletableFuture<Reply> scan(Executor client, Request request) {
        if (!request.text(1).matches("\\d{1,19}") || Long.parseUnsignedLong(request.text(1)) < 0) {
            return completedFuture(Reply.error("ERR invalid cursor"));
        }
        if (request.size() % 2 != 0) {
            return completedFuture(Reply.error("ERR syntax error"));
        }
        String pattern = "*";
        long count = DEFAULT_COUNT;
        List<String> options = new ArrayList<>();
        for (int at = 2; at < request.size(); at += 2) {
            if (request.is(at, "match")) {
                pattern = request.text(at + 1);
            } else {
                count = request.is(at, "count") ? request.count(at + 1) : count;
                options.addAll(List.of(request.text(at), request.text(at + 1)));
            }
        }
        return new KeyPages(client, pattern, options)
                .filledPage(Long.parseLong(request.text(1)), count)
                .thenApply(page -> page.error() != null
                        ? page.error()
                        : Reply.array(Reply.bulk(Long.toString(page.next())), Reply.strings(page.keys())));
    }

    private static CompletableFuture<Reply> collect(Executor client, String pattern, int enough) {
        Set<String> found = new LinkedHashSet<>();
        long[] bytes = {0};
        int limit = client.services().limits().frameBytes();
        return new KeyPages(client, pattern, KeyPages.LARGE_PAGES)
                .forEach(
                        page -> {
                            page.keys().stream().filter(found::add).forEach(key -> bytes[0] += key.length() + 16);
                            if (bytes[0] > limit) {
                                return completedFuture(Optional.of(client.refuse(
                                        "KEYS", "the reply would have more than " + limit + " bytes. Use SCAN")));
                            }
                            return completedFuture(
                                    found.size() >= enough ? Optional.of(Reply.strings(found)) : Optional.empty());
                        },
                        () -> Reply.strings(found));
    }

    private static CompletableFuture<Reply> randomKey(Executor client, Request request, int tries) {
        if (tries == 0) {
            return collect(client, "*", 1)
                    .thenApply(found -> found.isError()
                            ? found
                            : found.items().stream().findFirst().orElse(Reply.nil(client.protocol())));
        }
        List<Node> nodes = client.primaries();
        Node node = nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()));
        return Futures.unlessError(client.ask(node, request), reply -> {
            String key = reply.isNil() ? null : client.naming().visible(reply.text(), node.onTarget());
            return key == null ? randomKey(client, request, tries - 1) : completedFuture(Reply.bulk(key));
        });
    }

    /** Leaves out retag's own keys and the copies that are not live. A user who may not SCAN gets the nodes' own sum. */
    private static CompletableFuture<Reply> size(Executor client, Request request) {
        List<Node> nodes = client.primaries();
        KeyPages pages = new KeyPages(client, "*", KeyPages.LARGE_PAGES);
        return Futures.all(nodes.stream().map(node -> client.ask(node, request)).toList())
                .thenCompose(sizes -> {
                    Reply sum = Reply.sum(sizes);
                    if (sum.isError()) {
                        return completedFuture(sum);
                    }
                    if (sum.number() <= MAX_COUNTED) {
                        Set<String> found = new HashSet<>();
                        return pages.forEach(
                                        page -> {
                                            found.addAll(page.keys());
                                            return completedFuture(Optional.empty());
                                        },
                                        () -> Reply.integer(found.size()))
                                .thenApply(counted -> counted.isError("NOPERM") ? sum : counted);
                    }
                    client.differs(
                            "DBSIZE",
                            "past " + MAX_COUNTED + " stored names it is estimated from a sample of each node");
                    return Futures.all(nodes.stream().map(pages::sample).toList())
                            .thenApply(samples -> Reply.integer(IntStream.range(0, nodes.size())
                                    .mapToLong(i -> samples.get(i).stored() == 0
                                            ? sizes.get(i).number()
                                            : sizes.get(i).number()
                                                    * samples.get(i).keys().size()
                                                    / samples.get(i).stored())
                                    .sum()));
                });
    }
}
