package dev.retag.engine.switchover;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.RetagException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts off the proxies that a switch will not wait for, so that commands left in their buffers never reach a node.
 *
 * <p>It runs after the last roll call and before the hold, and so costs the application nothing. That is early enough: a
 * proxy sends moving keys down a connection only after a good check-in that it sent once the connection was named. So
 * a connection that was not listed belongs to a proxy that registered since, and that the drain will wait for.
 */
public record ProxyFence(Nodes nodes) {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyFence.class);

    /** A proxy's connection to a node. */
    public record Connection(String proxy, String node, long id) {}

    /** The nodes that hold the live names. */
    public interface Nodes {
        /** The connections of this job's proxies. */
        List<Connection> list();

        void kill(List<Connection> connections);
    }

    /** The clients are read after the connections, or a proxy that is just starting would look like a dropped one. */
    void raise(GatePort gate, RollCall.Roll roll) {
        List<Connection> connections = nodes.list();
        if (connections.isEmpty()) {
            return;
        }
        for (Connection connection : connections) {
            if (ProxyName.isSwitchedForGood(connection.proxy())) {
                throw RetagException.refused("Nothing was switched, because " + connection.proxy()
                        + " runs with --switched and would not follow. Start it again without that option.");
            }
        }
        Map<String, String> awaited = new TreeMap<>(gate.clients());
        awaited.entrySet().removeAll(roll.excused().entrySet());
        List<Connection> stray = connections.stream()
                .filter(connection -> !awaited.containsKey(connection.proxy()))
                .toList();
        if (!stray.isEmpty()) {
            LOG.info(
                    "Closing the connections of {}, which no longer checks in",
                    stray.stream().map(Connection::proxy).distinct().collect(Collectors.joining(", ")));
            nodes.kill(stray);
        }
    }
}
