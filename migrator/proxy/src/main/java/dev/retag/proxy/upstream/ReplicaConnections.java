package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One login's shared READONLY connections. They are kept apart, since on one a demoted primary would go on answering. */
public final class ReplicaConnections {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaConnections.class);
    private static final long PAUSE_AFTER_REFUSAL = SECONDS.toNanos(60);
    private static final Purpose READING =
            new Purpose(Purpose.Kind.SHARED, push -> true, opening -> opening.askNow(Request.of("READONLY")), null);

    private final Backend backend;
    private final Connections connections;
    private @Nullable Long refusedAt;

    ReplicaConnections(Backend backend, Supplier<Login> login) {
        this.backend = backend;
        this.connections = new Connections(node -> open(node, login.get()));
    }

    private NodeConnection open(Node replica, Login login) {
        NodeConnection connection = backend.connect(replica, login, READING);
        Futures.then(connection.opened(), reply -> {
            if (connection.wasRefused() && reply.isError() && !reply.isRefusal()) {
                refusedAt = backend.loop().nanoTime();
                LOG.warn(
                        "The reads of user {} stay on the primaries for a minute, because {} refused its login or READONLY: {}",
                        Naming.key(login.credentials().user()),
                        replica,
                        reply.text());
            }
        });
        return connection;
    }

    /** Null unless one can take a command now. Nothing waits for a replica. */
    public @Nullable NodeConnection to(Node replica) {
        if (refusedAt != null && backend.loop().nanoTime() - refusedAt < PAUSE_AFTER_REFUSAL) {
            return null;
        }
        NodeConnection connection = connections.to(replica);
        return connection.isReady() && connection.hasRoom() && !connection.isHeldUp() ? connection : null;
    }

    void close() {
        connections.close();
    }
}
