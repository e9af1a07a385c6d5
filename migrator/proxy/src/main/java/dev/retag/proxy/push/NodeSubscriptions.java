package dev.retag.proxy.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Connections;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import dev.retag.proxy.upstream.Redirect;
import dev.retag.proxy.upstream.SharedPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one client is subscribed to on the nodes, on connections of its own. A plain channel is heard on one node of each
 * cluster, a shard channel on its slot's, and key events on every primary.
 */
final class NodeSubscriptions {
    /** How long a node other than the one that must answer is waited for. */
    private static final long PATIENCE_MS = 500;

    interface Listener {
        /** @param via what the node has it subscribed to */
        void onMessage(Node node, Subscription via, List<Reply> parts, Reply push);

        /** The node has ended a subscription, because the channel's slot has moved. */
        void onEnded(Subscription shardChannel);

        /** A connection is lost, and messages may have been. */
        void onGap();
    }

    private final Executor client;
    private final Backend backend;
    private final SubscriberCounts counts;
    private final Listener listener;
    private final Connections asClient;
    private final Connections asProxy;
    private final Map<NodeConnection, Set<Subscription>> placed = new LinkedHashMap<>();
    private final Map<Boolean, Node> listening = new HashMap<>();
    private final Set<Subscription> leaving = new HashSet<>();

    /** Those that the client's user may not make, although it may make the one that they stand for. */
    private final Set<Subscription> lent = new HashSet<>();

    private final Map<Subscription, List<Runnable>> uncount = new HashMap<>();
    private boolean closed;

    NodeSubscriptions(Executor client, SubscriberCounts counts, Listener listener) {
        this.client = client;
        this.backend = client.services().backend();
        this.counts = counts;
        this.listener = listener;
        this.asClient = new Connections(
                node -> open(node, client.connections().pool().dialling().withProtocol(3)));
        this.asProxy = new Connections(node -> open(node, backend.ownLogin(node, 3)));
    }

    /** RESP3 tells messages from replies. */
    private NodeConnection open(Node node, Login login) {
        NodeConnection connection = backend.connect(
                node,
                login,
                new Purpose(
                        Purpose.Kind.PRIVATE, push -> onPush(node, push), any -> completedFuture(Reply.OK), client));
        Futures.then(
                connection.closed(),
                lost -> client.loop().execute(() -> {
                    Set<Subscription> there = placed.remove(lost);
                    if (!closed && !lost.failedToOpen() && there != null && !there.isEmpty()) {
                        listener.onGap();
                    }
                }));
        return connection;
    }

    private boolean onPush(Node node, Reply push) {
        List<Reply> parts = push.items();
        String word = parts.get(0).text();
        Subscription via =
                new Subscription(Subscription.Kind.of(word), parts.get(1).text());
        if (word.endsWith("message")) {
            listener.onMessage(node, via, parts, push);
        } else if (word.equals("sunsubscribe") && !leaving.remove(via)) {
            placed.values().forEach(there -> there.remove(via));
            listener.onEnded(via);
        } else {
            return false;
        }
        return true;
    }

    /** Whether plain messages are taken from this node. Every node of its cluster has them. */
    boolean isListeningTo(Node node) {
        return node.equals(listening.get(node.onTarget()));
    }

    /** The client has logged in again, and what it subscribes to from now on is that user's to allow. */
    void onLogin() {
        for (NodeConnection connection :
                placed.keySet().stream().filter(asClient::has).toList()) {
            Futures.then(
                    connection.ask(client.connections().login().withProtocol(3).hello()), reply -> {
                        if (reply.isError()) {
                            connection.retire();
                        }
                    });
        }
    }

    /** Subscribes to {@code real} wherever it is not yet, for a client that asked for {@code wanted}. */
    CompletableFuture<Reply> place(Subscription wanted, Subscription real) {
        return placeOnce(real)
                .thenCompose(reply -> !reply.isError("NOPERM") || real.equals(wanted) || closed
                        ? completedFuture(reply)
                        : lend(wanted, real));
    }

    private CompletableFuture<Reply> lend(Subscription wanted, Subscription real) {
        CompletableFuture<Reply> allowed = placed.values().stream().anyMatch(there -> there.contains(wanted))
                ? completedFuture(Reply.OK)
                : placeOnce(wanted).thenCompose(reply -> remove(wanted).thenApply(removed -> reply));
        return Futures.unlessError(allowed, ok -> {
            lent.add(real);
            return placeOnce(real).thenApply(reply -> {
                if (reply.isError()) {
                    lent.remove(real);
                    client.services()
                            .observer()
                            .lacksRight(
                                    client.naming().jobs(),
                                    client.connections().login(),
                                    List.of(),
                                    "the channel " + Naming.key(real.name()));
                }
                return reply;
            });
        });
    }

    private CompletableFuture<Reply> placeOnce(Subscription real) {
        if (closed) {
            return completedFuture(Reply.OK);
        }
        Naming naming = client.services().admission().naming();
        List<CompletableFuture<Reply>> others = new ArrayList<>();
        if (real.kind() == Subscription.Kind.SHARD) {
            return subscribe(
                            requireNonNullElse(
                                    backend.topology()
                                            .owner(Naming.key(real.name()).slot()),
                                    backend.defaultNode(naming)),
                            real)
                    .thenApply(reply -> Redirect.read(reply, backend.defaultNode(naming), backend.clusters()) == null
                            ? reply
                            : Reply.refusal("TRYAGAIN", "the channel's slot has just moved"));
        }
        return Futures.unlessError(listenAtHome(), ok -> subscribe(requireNonNull(listening.get(false)), real))
                .thenCompose(reply -> {
                    if (reply.isError() || closed) {
                        return completedFuture(reply);
                    }
                    backend.byPreference(naming, true).stream()
                            .findFirst()
                            .ifPresent(
                                    node -> others.add(subscribe(listening.computeIfAbsent(true, any -> node), real)));
                    if (real.wantsEvents()) {
                        Stream.of(false, true)
                                .flatMap(onTarget -> backend.topology().cluster(onTarget).primaries().stream())
                                .forEach(node -> others.add(subscribe(node, real)));
                    } else if (!uncount.containsKey(real) && !lent.contains(real)) {
                        SharedPool pool = client.connections().pool();
                        for (Node node : listening.values()) {
                            others.add(counts.change(pool, real, node, 1));
                            uncount.computeIfAbsent(real, any -> new ArrayList<>())
                                    .add(() -> Futures.then(counts.change(pool, real, node, -1), done -> {}));
                        }
                    }
                    CompletableFuture<Reply> all = Futures.allOk(others);
                    return (all.isDone() ? all : all.applyToEither(client.loop().pause(PATIENCE_MS), any -> any))
                            .thenApply(any -> reply);
                });
    }

    /** Settles on the first node that answers. */
    private CompletableFuture<Reply> listenAtHome() {
        Node known = listening.get(false);
        if (known != null && asClient.to(known).isReady()) {
            return completedFuture(Reply.OK);
        }
        listening.remove(false);
        return client.askAny(node -> {
            return asClient.to(node)
                    .opened()
                    .thenCompose(reply -> {
                        if (reply.isError("WRONGPASS")
                                && client.connections().pool().adoptNewerPassword()) {
                            asClient.forgetFailures();
                            return asClient.to(node).opened();
                        }
                        return completedFuture(reply);
                    })
                    .thenApply(reply -> {
                        if (!reply.isError()) {
                            listening.putIfAbsent(false, node);
                        }
                        return reply;
                    });
        });
    }

    private CompletableFuture<Reply> subscribe(Node node, Subscription real) {
        NodeConnection connection = (lent.contains(real) ? asProxy : asClient).to(node);
        Set<Subscription> there = placed.computeIfAbsent(connection, any -> new HashSet<>());
        return !there.add(real)
                ? completedFuture(Reply.OK)
                : connection.ask(real.request("subscribe")).thenApply(reply -> {
                    if (reply.isError()) {
                        there.remove(real);
                    }
                    return reply;
                });
    }

    /** Completes once the nodes that answer have stopped counting it. */
    CompletableFuture<Reply> remove(Subscription real) {
        lent.remove(real);
        uncount.getOrDefault(real, List.of()).forEach(Runnable::run);
        uncount.remove(real);
        List<CompletableFuture<Reply>> replies = new ArrayList<>();
        placed.forEach((connection, there) -> {
            if (there.remove(real)) {
                if (real.kind() == Subscription.Kind.SHARD) {
                    leaving.add(real);
                }
                replies.add(connection.ask(real.request("unsubscribe")));
            }
        });
        return Futures.allOk(replies).applyToEither(client.loop().pause(PATIENCE_MS), any -> any);
    }

    /** Whether it is subscribed on every primary, and on the target cluster if there is one. */
    boolean reachesAll(Subscription real) {
        Set<Node> reached = placed.entrySet().stream()
                .filter(each -> each.getValue().contains(real))
                .map(each -> each.getKey().node())
                .collect(Collectors.toSet());
        List<Node> targets = backend.topology().cluster(true).primaries();
        return real.wantsEvents()
                ? reached.containsAll(backend.topology().cluster(false).primaries()) && reached.containsAll(targets)
                : real.kind() == Subscription.Kind.SHARD
                        || targets.isEmpty()
                        || reached.stream().anyMatch(Node::onTarget);
    }

    void close() {
        closed = true;
        uncount.values().forEach(steps -> steps.forEach(Runnable::run));
        uncount.clear();
        asClient.close();
        asProxy.close();
    }
}
