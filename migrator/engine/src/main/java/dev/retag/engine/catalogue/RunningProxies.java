package dev.retag.engine.catalogue;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The proxies that are connected to a cluster, known by the names of their connections. */
public record RunningProxies(Cluster cluster, String job) {
    /** A proxy's connection to a node. */
    public record Connection(String proxy, String node, long id) {}

    /** The ids of the proxies that follow the catalogue. Each is connected to every primary, so the first to answer tells. */
    public List<String> ids() {
        for (ServerNode node : cluster.topology().primaries()) {
            try {
                return on(node).orElse(List.of()).stream()
                        .map(Connection::proxy)
                        .filter(ProxyName::followsCatalogue)
                        .distinct()
                        .sorted()
                        .toList();
            } catch (TransientFault away) {
                cluster.stop().check();
            }
        }
        return List.of();
    }

    /** The connections of the proxies that serve the job. Empty if the node does not allow CLIENT LIST. */
    public Optional<List<Connection>> on(ServerNode node) {
        return NodeClients.of(cluster.on(node), "normal").map(normal -> {
            List<NodeClients.Client> clients = new ArrayList<>(normal);
            NodeClients.of(cluster.on(node), "pubsub").ifPresent(clients::addAll);
            List<Connection> found = new ArrayList<>();
            for (NodeClients.Client client : clients) {
                String proxy = ProxyName.owner(job, client.name());
                if (proxy != null && client.number("db") == cluster.access().database()) {
                    found.add(new Connection(proxy, node.address(), client.number("id")));
                }
            }
            return found;
        });
    }

    /** False if a node does not allow CLIENT KILL. */
    public boolean kill(List<Connection> connections) {
        boolean killed = true;
        for (ServerNode node : cluster.topology().primaries()) {
            List<Command> kills = connections.stream()
                    .filter(connection -> connection.node().equals(node.address()))
                    .map(connection -> Command.of("CLIENT", "KILL", "ID", connection.id()))
                    .toList();
            killed &=
                    kills.isEmpty() || cluster.on(node).callAll(kills).stream().noneMatch(ServerReply::isError);
        }
        return killed;
    }
}
