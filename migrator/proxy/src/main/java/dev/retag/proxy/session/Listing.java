package dev.retag.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.gate.Membership;
import dev.retag.proxy.names.Names;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.Node;
import dev.retag.redis.Glob;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * SCAN, KEYS and RANDOMKEY. Both names of a key exist until the cleanup, so each page drops the one that is not live,
 * maps the rest back, and only then applies the pattern.
 */
final class Listing {
    /** A prime, so that a change of epoch always shows in the cursor's stamp. */
    private static final int STAMPS = 4093;

    private static final String PAGE = "1000";
    private static final int RANDOM_TRIES = 10;

    private record Page(@Nullable Reply error, long next, List<String> keys) {
        static Page failed(Reply error) {
            return new Page(error, 0, List.of());
        }
    }

    private final Client client;
    private final String pattern;
    private final List<String> options;

    private Listing(Client client, String pattern, List<String> options) {
        this.client = client;
        this.pattern = pattern;
        this.options = options;
    }

    static CompletableFuture<Reply> scan(Client client, Request request) {
        if (!request.text(1).matches("\\d{1,19}") || Long.parseUnsignedLong(request.text(1)) < 0) {
            return completedFuture(Reply.error("ERR invalid cursor"));
        }
        if (request.size() % 2 != 0) {
            return completedFuture(Reply.error("ERR syntax error"));
        }
        String pattern = "*";
        List<String> options = new ArrayList<>();
        for (int at = 2; at < request.size(); at += 2) {
            if (request.is(at, "match")) {
                pattern = request.text(at + 1);
            } else {
                options.addAll(List.of(request.text(at), request.text(at + 1)));
            }
        }
        return new Listing(client, pattern, options)
                .page(Long.parseLong(request.text(1)))
                .thenApply(page -> page.error() != null
                        ? page.error()
                        : Reply.array(Reply.bulk(Long.toString(page.next())), Reply.strings(page.keys())));
    }

    /** By pages, so that memory goes only to the keys that match. The server first says whether the user may run KEYS. */
    static CompletableFuture<Reply> keys(Client client, Request request) {
        Listing listing = new Listing(client, request.text(1), List.of("COUNT", PAGE));
        return client.askAny(Request.of("KEYS", "retag:{none}"))
                .thenCompose(
                        allowed -> allowed.isError() ? completedFuture(allowed) : listing.collect(Integer.MAX_VALUE));
    }

    static CompletableFuture<Reply> randomKey(Client client, Request request) {
        return randomKey(client, request, RANDOM_TRIES);
    }

    private static CompletableFuture<Reply> randomKey(Client client, Request request, int tries) {
        if (tries == 0) {
            return new Listing(client, "*", List.of("COUNT", PAGE))
                    .collect(1)
                    .thenApply(found -> found.isError()
                            ? found
                            : found.items().stream().findFirst().orElse(Reply.nil(client.protocol())));
        }
        List<Node> nodes = client.shared.primaries();
        Node node = nodes.get(ThreadLocalRandom.current().nextInt(nodes.size()));
        return client.ask(node, request).thenCompose(reply -> {
            if (reply.isError()) {
                return completedFuture(reply);
            }
            String key =
                    reply.isNull() ? null : client.gate().names().visible(reply.text(), client.shared.isTarget(node));
            return key == null ? randomKey(client, request, tries - 1) : completedFuture(Reply.bulk(key));
        });
    }

    private CompletableFuture<Reply> collect(int enough) {
        Set<String> found = new LinkedHashSet<>();
        long[] cursor = {0};
        long[] bytes = {0};
        int limit = client.shared.limits().frameBytes();
        return Task.repeat(
                client.worker.loop,
                () -> page(cursor[0]).thenApply(page -> {
                    cursor[0] = page.next();
                    page.keys().stream().filter(found::add).forEach(key -> bytes[0] += key.length() + 16);
                    if (page.error() != null || bytes[0] > limit) {
                        return Optional.of(
                                page.error() != null
                                        ? page.error()
                                        : Reply.refusal(
                                                "the reply would have more than " + limit + " bytes. Use SCAN"));
                    }
                    return page.next() == 0 || found.size() >= enough
                            ? Optional.of(Reply.strings(found))
                            : Optional.empty();
                }));
    }

    /** A cursor holds the node, the server's cursor, and a stamp. After a switch or a slot's move it starts over. */
    private CompletableFuture<Page> page(long cursor) {
        return whenSettled().thenCompose(refusal -> {
            if (refusal.isError()) {
                return completedFuture(Page.failed(refusal));
            }
            Names names = client.gate().names();
            List<Node> nodes = client.shared.primaries();
            int stamp = stamp(names);
            long place = cursor % (STAMPS + 1) == stamp ? cursor / (STAMPS + 1) : 0;
            int index = (int) (place % nodes.size());
            List<String> words = new ArrayList<>(
                    List.of("SCAN", Long.toString(place / nodes.size()), "MATCH", storedPattern(names)));
            words.addAll(options);
            return client.ask(nodes.get(index), Request.of(words))
                    .thenApply(reply ->
                            reply.isError() ? Page.failed(reply) : read(reply.items(), names, nodes, index, stamp));
        });
    }

    private Page read(List<Reply> reply, Names names, List<Node> nodes, int index, int stamp) {
        if (stamp != stamp(client.gate().names())) {
            return new Page(null, stamp, List.of());
        }
        long next = Long.parseUnsignedLong(reply.get(0).text());
        if (next < 0 || next > Long.MAX_VALUE / (STAMPS + 1) / nodes.size() - 1) {
            return Page.failed(Reply.refusal("the cursor of " + nodes.get(index) + " is too large to pass on"));
        }
        boolean last = next == 0 && index == nodes.size() - 1;
        long place = next == 0 ? index + 1 : next * nodes.size() + index;
        boolean onTarget = client.shared.isTarget(nodes.get(index));
        boolean wantsNew = names.asksForNew(Glob.prefix(pattern));
        List<String> keys = new ArrayList<>();
        for (Reply item : reply.get(1).items()) {
            String visible = names.visible(item.text(), onTarget);
            if (visible != null && Glob.matches(pattern, visible)) {
                keys.add(visible);
            } else if (visible != null && wantsNew && Glob.matches(pattern, item.text())) {
                keys.add(item.text());
            }
        }
        return new Page(null, last ? 0 : place * (STAMPS + 1) + stamp, keys);
    }

    private int stamp(Names names) {
        return 1 + Math.floorMod(client.shared.topologyStamp() + names.epoch(), STAMPS);
    }

    private String storedPattern(Names names) {
        String prefix = Glob.prefix(pattern);
        return names.anySwitched() && names.mayBeOld(prefix) ? Glob.escape(names.storedPrefix(prefix)) + "*" : pattern;
    }

    /** Waits out a hold: until this proxy knows how it ended, another may be writing names that it takes for copies. */
    private CompletableFuture<Reply> whenSettled() {
        Membership gate = client.gate();
        if (!gate.names().mayBeOld(Glob.prefix(pattern))) {
            return completedFuture(Reply.OK);
        }
        return new Call(client) {
            @Override
            void start() {
                String fault = gate.machine().fault();
                if (gate.isInGoodStanding() && !gate.machine().isHolding()) {
                    client.pipeline.onProgress();
                    finish(Reply.OK);
                } else if (fault != null || client.pipeline.hasStalled(System.nanoTime())) {
                    finish(Reply.refusal(fault != null ? fault : gate.whyWaiting()));
                } else {
                    park();
                }
            }
        }.runAlone();
    }
}
