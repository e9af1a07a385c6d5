package dev.retag.engine.bigkey.monitor;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps a node to one MONITOR, however many keys are watched on it. Thread-safe. */
public final class Monitors {
    private final Map<ServerNode, NodeMonitor> open = new HashMap<>();

    /** Logs every write from now on. Throws {@link ShadowLost} if that is not allowed. */
    public synchronized WriteLog watch(Cluster cluster, ServerNode node, Key key) {
        return of(cluster, node).watch(key);
    }

    public synchronized WriteLog listen(Cluster cluster, ServerNode node, Consumer<MonitorLine> listener) {
        return of(cluster, node).listen(listener);
    }

    private NodeMonitor of(Cluster cluster, ServerNode node) {
        NodeMonitor monitor = open.get(node);
        if (monitor == null || !monitor.isOpen()) {
            monitor = new NodeMonitor(cluster, node);
            open.put(node, monitor);
        }
        return monitor;
    }
}
