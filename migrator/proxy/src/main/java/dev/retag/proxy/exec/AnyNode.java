package dev.retag.proxy.exec;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A command that changes nothing and that any primary can answer. It goes to a second one if the first is slow. */
final class AnyNode {
    private static final long HEDGE_MS = 100;

    private final Executor client;
    private final Function<Node, CompletableFuture<Reply>> ask;
    private final CompletableFuture<Reply> result = new CompletableFuture<>();
    private final Set<Node> unanswered = new HashSet<>();
    private final Set<Node> failed = new HashSet<>();

    private AnyNode(Executor client, Function<Node, CompletableFuture<Reply>> ask) {
        this.client = client;
        this.ask = ask;
    }

    static CompletableFuture<Reply> ask(Executor client, Function<Node, CompletableFuture<Reply>> ask) {
        AnyNode call = new AnyNode(client, ask);
        call.askNow(client.services().backend().defaultNode(client.naming()));
        return call.result;
    }

    private void askNow(Node node) {
        unanswered.add(node);
        Futures.then(ask.apply(node), reply -> {
            unanswered.remove(node);
            if (reply.isRefusal() && !reply.isError("TOOLARGE")) {
                failed.add(node);
            } else {
                client.onProgress();
                result.complete(reply);
            }
        });
        client.loop().after(HEDGE_MS, this::askAnother);
    }

    private void askAnother() {
        if (result.isDone()) {
            return;
        }
        if (client.hasStalled()) {
            result.complete(Reply.refusal("CLUSTERDOWN", "the command was not run, because no node answers"));
            return;
        }
        client.services().backend().byPreference(client.naming(), false).stream()
                .filter(node -> !unanswered.contains(node))
                .min(Comparator.comparing(failed::contains))
                .ifPresentOrElse(this::askNow, () -> client.loop().after(HEDGE_MS, this::askAnother));
    }
}
