package dev.retag.proxy.commands;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Topology;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import dev.retag.proxy.upstream.Refusals;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Commands with no key that concern the whole cluster. Each is sent as the client, so the server judges its rights. */
final class ServerCommands {
    /** The settings after which a node may begin to answer OOM or BUSY. */
    private static final Pattern LIMITS =
            Pattern.compile("(?i)maxmemory(-policy)?|lua-time-limit|busy-reply-threshold");

    private ServerCommands() {}

    static Reply refuse(Executor client, Statement statement) {
        Request request = statement.request();
        String title = statement.title()
                + (statement.spec().subcommands().isEmpty() || request.size() < 2
                        ? ""
                        : " " + request.shown(1).toUpperCase(Locale.ROOT));
        return statement.spec().isOpaque()
                ? client.refuse(
                        title, "the server does not say where the keys of " + title + " are, so they cannot be mapped")
                : refuseAdministration(client, title);
    }

    static Reply refuseAdministration(Executor client, String title) {
        client.differs(title, "it is about one real node, and is refused");
        return Reply.refusal(title + " is about one real node. Connect to a node for this");
    }

    /** A target cluster must agree too, before any key lives there. */
    static CompletableFuture<Reply> everywhere(Executor client, Request request) {
        Topology topology = client.services().backend().topology();
        List<Node> nodes = Stream.concat(
                        client.primaries().stream(),
                        topology.cluster(true).primaries().stream()
                                .filter(node -> !client.services().backend().isTroubled(node)))
                .distinct()
                .toList();
        if (request.is(0, "config") && request.words().stream().anyMatch(LIMITS.asMatchPredicate())) {
            Refusals refusals = client.services().backend().clusters().refusals();
            nodes.forEach(node -> refusals.suspect(node, client.loop().nanoTime()));
        }
        return Futures.all(nodes.stream().map(node -> client.ask(node, request)).toList())
                .thenApply(replies -> {
                    if (request.is(0, "function")) {
                        client.services().scripts().functions().noteChange();
                    }
                    return Reply.merge(replies, all -> all.get(0));
                });
    }

    /** Down new connections, since the shared ones wait for the script. A busy node takes HELLO, and no SELECT. */
    static CompletableFuture<Reply> kill(Executor client, Request request) {
        client.differs(
                request.word(0).toUpperCase(Locale.ROOT) + " KILL",
                "if the script has ended well before, the commands that shared its connection wait for it, where a node would answer BUSY");
        Login login = client.connections().pool().dialling().withDatabase(0).withNoTouch(false);
        CompletableFuture<Reply> outcome = new CompletableFuture<>();
        List<CompletableFuture<Reply>> replies = client.primaries().stream()
                .map(node -> {
                    NodeConnection connection = client.services().backend().connect(node, login, Purpose.PRIVATE);
                    return connection.ask(request).thenApply(reply -> {
                        connection.retire();
                        if (!reply.isError("NOTBUSY") && !reply.isRefusal()) {
                            outcome.complete(reply);
                        }
                        return reply;
                    });
                })
                .toList();
        Futures.then(
                Futures.all(replies),
                all -> outcome.complete(
                        all.stream().filter(Reply::isRefusal).findFirst().orElse(all.get(0))));
        return outcome;
    }
}
