package dev.retag.it.simulation;

import dev.retag.engine.switchover.ProxyFence;
import java.util.ArrayList;
import java.util.List;

/** The proxies' connections to the node that has the data. */
final class Sockets {
    private final List<ProxyFence.Connection> open = new ArrayList<>();
    private long ids;

    /** Opens and names one. */
    ProxyFence.Connection open(String proxy) {
        ProxyFence.Connection connection = new ProxyFence.Connection(proxy, "node", ++ids);
        open.add(connection);
        return connection;
    }

    boolean isOpen(ProxyFence.Connection connection) {
        return open.contains(connection);
    }

    /** As retag reaches them. */
    ProxyFence.Nodes through(Runner runner, World world, Tally tally) {
        return new ProxyFence.Nodes() {
            @Override
            public List<ProxyFence.Connection> list() {
                return ids == 0 ? List.of() : runner.call(() -> List.copyOf(open));
            }

            @Override
            public void kill(List<ProxyFence.Connection> connections) {
                world.note("retag kills %s", connections);
                tally.count("proxies fenced");
                runner.call(() -> open.removeAll(connections));
            }
        };
    }
}
