package dev.retag.it.simulation;

import dev.retag.engine.catalogue.RunningProxies.Connection;
import dev.retag.engine.switchover.ProxyFence;
import java.util.ArrayList;
import java.util.List;

/** The proxies' connections to the node that has the data. */
final class Sockets {
    private final List<Connection> open = new ArrayList<>();
    private long ids;

    /** Opens and names one. */
    Connection open(String proxy) {
        Connection connection = new Connection(proxy, "node", ++ids);
        open.add(connection);
        return connection;
    }

    boolean isOpen(Connection connection) {
        return open.contains(connection);
    }

    /** As retag reaches them. */
    ProxyFence.Nodes through(Runner runner, World world, Tally tally, Runnable mark, boolean mayKill) {
        return new ProxyFence.Nodes() {
            @Override
            public void mark() {
                mark.run();
            }

            @Override
            public ProxyFence.Listing list() {
                return new ProxyFence.Listing(ids == 0 ? List.of() : runner.call(() -> List.copyOf(open)), false);
            }

            @Override
            public boolean kill(List<Connection> connections) {
                if (!mayKill) {
                    tally.count("leases waited out");
                    return false;
                }
                world.note("retag kills %s", connections);
                tally.count("proxies fenced");
                runner.call(() -> open.removeAll(connections));
                return true;
            }
        };
    }
}
