package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.jobs.Admission;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.redis.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pages through the keys of all primaries. Both names of a key exist until the cleanup, so each page drops the one that
 * is not live, maps the rest back, and only then applies the pattern.
 */
final class KeyPages {
    static final List<String> LARGE_PAGES = List.of("COUNT", "1000");

    private static final int MAX_REFILLS = 8;

    /** A prime, so that a switch always shows in the cursor's stamp. */
    private static final int STAMPS = 4093;

    /** @param stored how many names the node gave, the hidden ones among them */
    record Page(@Nullable Reply error, long next, List<String> keys, int stored, boolean endsNode) {
        static Page failed(Reply error) {
            return new Page(error, 0, List.of(), 0, false);
        }
    }

    private final Executor client;
    private final String pattern;
    private final List<String> options;

    KeyPages(Executor client, String pattern, List<String> options) {
        this.client = client;
        this.pattern = pattern;
        this.options = options;
    }

    /** Gives each page to the step, until that has a reply or the pages end. Then the reply is {@code atEnd}'s. */
    CompletableFuture<Reply> forEach(Function<Page, CompletableFuture<Optional<Reply>>> step, Supplier<Reply> atEnd) {
        long[] cursor = {0};
        return Futures.repeat(
                client.loop(),
                () -> page(cursor[0]).thenCompose(page -> {
                    cursor[0] = page.next();
                    return page.error() != null
                            ? completedFuture(Optional.of(page.error()))
                            : step.apply(page)
                                    .thenApply(reply -> reply.or(
                                            () -> page.next() == 0 ? Optional.of(atEnd.get()) : Optional.empty()));
                }));
    }

    /** A cursor holds the node, the server's cursor, and a stamp. After a switch or a slot's move it starts over. */
    private CompletableFuture<Page> page(long cursor) {
        return whenSettled().thenCompose(settled -> {
            if (settled.isError()) {
                return completedFuture(Page.failed(settled));
            }
            Naming naming = client.naming();
            List<Node> nodes = client.primaries();
            int stamp = stamp(naming);
            long place = cursor % (STAMPS + 1) == stamp ? cursor / (STAMPS + 1) : 0;
            int index = (int) (place % nodes.size());
            return scan(nodes.get(index), place / nodes.size(), naming)
                    .thenApply(reply ->
                            reply.isError() ? Page.failed(reply) : read(reply.items(), naming, nodes, index, stamp));
        });
    }

    /** Goes on past the end of a node or a page with hidden names, so that a small database is one page as on a node. */
    CompletableFuture<Page> filledPage(long cursor, long wanted) {
        return filledPage(cursor, wanted, MAX_REFILLS);
    }

    private CompletableFuture<Page> filledPage(long cursor, long wanted, int refills) {
        return page(cursor)
                .thenCompose(page -> !(page.endsNode()
                                        || (refills > 0
                                                && page.stored() > page.keys().size()))
                                || page.next() == 0
                                || page.keys().size() >= wanted
                        ? completedFuture(page)
                        : filledPage(page.next(), wanted - page.keys().size(), page.endsNode() ? refills : refills - 1)
                                .thenApply(rest -> new Page(
                                        rest.error(),
                                        rest.next(),
                                        Stream.concat(page.keys().stream(), rest.keys().stream())
                                                .toList(),
                                        page.stored() + rest.stored(),
                                        rest.endsNode())));
    }

    /** The first page of one node. */
    CompletableFuture<Page> sample(Node node) {
        Naming naming = client.naming();
        return scan(node, 0, naming)
                .thenApply(reply -> reply.isError()
                        ? Page.failed(reply)
                        : read(reply.items(), naming, List.of(node), 0, stamp(naming)));
    }

    private CompletableFuture<Reply> scan(Node node, long cursor, Naming naming) {
        String prefix = Glob.prefix(pattern);
        String stored = naming.anySwitched() && naming.mayBeOld(prefix)
                ? Glob.escape(naming.storedPrefix(prefix)) + "*"
                : pattern;
        List<String> words = new ArrayList<>(List.of("SCAN", Long.toString(cursor), "MATCH", stored));
        words.addAll(options);
        return client.ask(node, Request.of(words));
    }

    private Page read(List<Reply> reply, Naming naming, List<Node> nodes, int index, int stamp) {
        if (stamp != stamp(client.naming())) {
            return new Page(null, stamp, List.of(), 0, false);
        }
        long next = Long.parseUnsignedLong(reply.get(0).text());
        if (next < 0 || next > Long.MAX_VALUE / (STAMPS + 1) / nodes.size() - 1) {
            return Page.failed(Reply.refusal("the cursor of " + nodes.get(index) + " is too large to pass on"));
        }
        boolean last = next == 0 && index == nodes.size() - 1;
        long place = next == 0 ? index + 1 : next * nodes.size() + index;
        boolean wantsNew = naming.asksForNew(Glob.prefix(pattern));
        List<Reply> stored = reply.get(1).items();
        List<String> keys = new ArrayList<>();
        for (Reply item : stored) {
            String visible = naming.visible(item.text(), nodes.get(index).onTarget());
            if (visible != null && Glob.matches(pattern, visible)) {
                keys.add(visible);
            } else if (visible != null && wantsNew && Glob.matches(pattern, item.text())) {
                keys.add(item.text());
            }
        }
        return new Page(null, last ? 0 : place * (STAMPS + 1) + stamp, keys, stored.size(), next == 0);
    }

    private int stamp(Naming naming) {
        return 1 + Math.floorMod(client.services().backend().topology().stamp() + naming.stamp(), STAMPS);
    }

    /** Waits out a hold: until this proxy knows how it ended, another may be writing names that it takes for copies. */
    private CompletableFuture<Reply> whenSettled() {
        Admission gate = client.services().admission();
        return Futures.repeat(client.loop(), () -> {
            if (!client.naming().mayBeOld(Glob.prefix(pattern)) || (gate.isInGoodStanding() && !gate.isHolding())) {
                client.onProgress();
                return completedFuture(Optional.of(Reply.OK));
            }
            String fault = gate.fault();
            return fault != null || client.hasStalled()
                    ? completedFuture(Optional.of(Reply.refusal(fault != null ? fault : gate.whyWaiting())))
                    : client.loop().pause(2).thenApply(over -> Optional.<Reply>empty());
        });
    }
}
