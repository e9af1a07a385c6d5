package dev.retag.proxy.exec;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Replicas;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A read that a replica may serve. It changes nothing, so after any trouble there it is sent to the primary. */
final class ReplicaRead {
    /** A cursor means something only to the node that gave it, and the others concern the primary's own memory. */
    private static final Set<String> FOR_THE_PRIMARY =
            Set.of("hscan", "sscan", "zscan", "touch", "object", "memory", "pfcount");

    private final Executor client;
    private boolean onReplica;
    private boolean givenUp;
    private long sentAt;

    private ReplicaRead(Executor client) {
        this.client = client;
    }

    /** Null if it is for the primary. A stale value would undo a WATCH, and would stay in a client's cache for good. */
    static @Nullable ReplicaRead of(Executor client, Statement statement, Lane lane) {
        return client.services().backend().clusters().replicas().areWatched()
                        && lane == Lane.SHARED
                        && !statement.writes()
                        && statement.keys().length > 0
                        && !FOR_THE_PRIMARY.contains(statement.spec().name())
                        && !client.watching
                        && !client.connections().isTracking()
                ? new ReplicaRead(client)
                : null;
    }

    /** The connection to send it down. Behind a write of the same pipeline, that is the primary's. */
    NodeConnection choose(NodeConnection primary, Naming naming, boolean redirected) {
        Backend backend = client.services().backend();
        Node replica = givenUp || redirected || client.pipeline().isWriting()
                ? null
                : backend.clusters().replicas().choose(backend, primary.node(), naming, client.hashCode());
        NodeConnection chosen =
                replica == null ? null : client.connections().pool().replicas().to(replica);
        onReplica = chosen != null;
        sentAt = client.loop().nanoTime();
        return chosen == null ? primary : chosen;
    }

    boolean isOnReplica() {
        return onReplica;
    }

    /** No fence reaches a replica, so after a freeze the name that was read may no longer be live. */
    boolean isLate() {
        return onReplica && Replicas.isLate(sentAt, client.loop().nanoTime());
    }

    /** Whether the primary must be asked instead. If so, no replica is tried again. */
    boolean fallsBack(boolean failed) {
        boolean back = onReplica && (failed || isLate());
        givenUp |= back;
        return back;
    }
}
