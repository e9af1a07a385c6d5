package dev.retag.engine.job;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.check.traffic.Connections;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Node;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.switchover.ProxyFence;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's proxies as the primaries see them. Where the CLIENT commands are denied, a late write is a conflict. */
record ProxyConnections(Cluster cluster, String job) implements ProxyFence.Nodes {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyConnections.class);

    @Override
    public List<ProxyFence.Connection> list() {
        List<ProxyFence.Connection> found = new ArrayList<>();
        for (Node node : cluster.topology().primaries()) {
            for (Connections.Client client :
                    Connections.list(cluster.on(node), "normal").orElse(List.of())) {
                String proxy = ProxyName.owner(job, client.name());
                if (proxy != null) {
                    found.add(new ProxyFence.Connection(proxy, node.address(), client.number("id")));
                }
            }
        }
        return found;
    }

    @Override
    public void kill(List<ProxyFence.Connection> connections) {
        for (Node node : cluster.topology().primaries()) {
            List<Command> kills = connections.stream()
                    .filter(connection -> connection.node().equals(node.address()))
                    .map(connection -> Command.of("CLIENT", "KILL", "ID", connection.id()))
                    .toList();
            if (!kills.isEmpty() && cluster.on(node).callAll(kills).stream().anyMatch(Reply::isError)) {
                LOG.warn("{} does not allow CLIENT KILL, so a late write from that proxy will be a conflict", node);
            }
        }
    }
}
