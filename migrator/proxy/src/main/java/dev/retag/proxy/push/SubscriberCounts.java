package dev.retag.proxy.push;

import dev.retag.proxy.exec.Services;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import dev.retag.proxy.upstream.Connections;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import dev.retag.proxy.upstream.SharedPool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * PUBLISH counts only the subscribers of its own node, and a script or a transaction publishes wherever its keys are.
 * Redisson stops publishing when it is told of none. So each subscription is repeated on the other primaries, on a few
 * shared connections whose messages are dropped. The count there is exact up to their number, for each loop and user.
 */
public final class SubscriberCounts {
    private static final int CONNECTIONS_TO_A_NODE = 3;

    private final Services services;
    private final Map<Login, OfLogin> byLogin = new HashMap<>();

    public SubscriberCounts(Services services) {
        this.services = services;
        services.loop().every(1000, () -> byLogin.values().removeIf(OfLogin::repairOrClose));
    }

    /** One subscriber more or fewer listens on this node. */
    CompletableFuture<Reply> change(SharedPool pool, Subscription subscription, Node listening, int by) {
        OfLogin counts = byLogin.computeIfAbsent(pool.login().withProtocol(3), login -> new OfLogin(pool));
        counts.pool = pool;
        counts.listeners
                .computeIfAbsent(subscription, any -> new HashMap<>())
                .merge(listening, by, (was, more) -> was + more == 0 ? null : was + more);
        return counts.place(subscription);
    }

    private final class OfLogin {
        final Map<Subscription, Map<Node, Integer>> listeners = new HashMap<>();
        SharedPool pool;
        private final List<Connections> lanes;
        private final Map<NodeConnection, Set<Subscription>> placed = new HashMap<>();
        private int topology;

        OfLogin(SharedPool first) {
            pool = first;
            Purpose counting = Purpose.of(
                    Purpose.Kind.PRIVATE, push -> push.items().get(0).text().endsWith("message"));
            lanes = Stream.generate(() -> new Connections(node ->
                            services.backend().connect(node, pool.dialling().withProtocol(3), counting)))
                    .limit(CONNECTIONS_TO_A_NODE)
                    .toList();
        }

        CompletableFuture<Reply> place(Subscription subscription) {
            Map<Node, Integer> where = listeners.getOrDefault(subscription, Map.of());
            List<CompletableFuture<Reply>> replies = new ArrayList<>();
            Set<NodeConnection> wanted = new HashSet<>();
            Topology nodes = services.backend().topology();
            for (Node node : Stream.of(false, true)
                    .flatMap(onTarget -> nodes.cluster(onTarget).primaries().stream())
                    .toList()) {
                int elsewhere = where.entrySet().stream()
                        .filter(each -> each.getKey().onTarget() == node.onTarget()
                                && !each.getKey().equals(node))
                        .mapToInt(Map.Entry::getValue)
                        .sum();
                lanes.stream()
                        .limit(Math.max(0, elsewhere))
                        .map(lane -> lane.to(node))
                        .forEach(wanted::add);
            }
            for (NodeConnection connection : wanted) {
                if (placed.computeIfAbsent(connection, any -> new HashSet<>()).add(subscription)) {
                    replies.add(connection.ask(subscription.request("subscribe")));
                }
            }
            placed.forEach((connection, there) -> {
                if (!wanted.contains(connection) && there.remove(subscription)) {
                    replies.add(connection.ask(subscription.request("unsubscribe")));
                }
            });
            if (where.isEmpty()) {
                listeners.remove(subscription);
            }
            return Futures.allOk(replies);
        }

        boolean repairOrClose() {
            int now = services.backend().topology().stamp();
            if (listeners.isEmpty()) {
                lanes.forEach(Connections::close);
            } else if (placed.keySet().removeIf(NodeConnection::isClosed) || now != topology) {
                topology = now;
                List.copyOf(listeners.keySet()).forEach(subscription -> Futures.then(place(subscription), reply -> {}));
            }
            return listeners.isEmpty();
        }
    }
}
