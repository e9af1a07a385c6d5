package dev.retag.proxy.upstream;

import dev.retag.proxy.route.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Connections to each node, opened when first needed. */
public final class Connections {
    /** The most to one node. All but the first are opened only while the others are held up. */
    private static final int MAX_TO_A_NODE = 4;

    private final Function<Node, NodeConnection> opener;
    private final Map<Node, List<NodeConnection>> byNode = new HashMap<>();

    public Connections(Function<Node, NodeConnection> opener) {
        this.opener = opener;
    }

    /** The connection may still be opening, or have just failed to. */
    public NodeConnection to(Node node) {
        List<NodeConnection> known = byNode.get(node);
        if (known != null
                && !known.isEmpty()
                && known.get(0).isReady()
                && !(known.get(0).isShared() && known.get(0).isHeldUp())) {
            return known.get(0);
        }
        byNode.values().forEach(list -> list.removeIf(each -> each.isClosed() && !each.justFailed()));
        byNode.values().removeIf(List::isEmpty);
        List<NodeConnection> all = byNode.computeIfAbsent(node, any -> new ArrayList<>(1));
        Optional<NodeConnection> free = all.stream()
                .filter(each -> !each.isClosed() && !(each.isReady() && each.isShared() && each.isHeldUp()))
                .findFirst();
        if (free.isPresent()) {
            return free.get();
        }
        if (all.size() == MAX_TO_A_NODE || all.stream().anyMatch(NodeConnection::isClosed)) {
            return all.get(0);
        }
        NodeConnection opened = opener.apply(node);
        if (!all.isEmpty()) {
            opened.markSpare();
        }
        all.add(opened);
        return opened;
    }

    public boolean has(NodeConnection connection) {
        return byNode.getOrDefault(connection.node(), List.of()).contains(connection);
    }

    boolean anyReady() {
        return byNode.values().stream().flatMap(List::stream).anyMatch(NodeConnection::isReady);
    }

    /** The next use of a node that refused a login tries again at once. */
    public void forgetFailures() {
        byNode.values().forEach(list -> list.removeIf(NodeConnection::isClosed));
    }

    public List<NodeConnection> all() {
        return byNode.values().stream().flatMap(List::stream).toList();
    }

    public void close() {
        List<NodeConnection> all = all();
        byNode.clear();
        all.forEach(NodeConnection::retire);
    }
}
