package dev.retag.engine.redis.cluster;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Idle connections, by node. */
final class Pool implements AutoCloseable {
    /** Just under the shortest idle timeout that a server can have. */
    private static final long TRUSTED_IDLE_MS = 900;

    private final Function<ServerNode, Link> dial;
    private final Map<ServerNode, Deque<Link>> idle = new ConcurrentHashMap<>();

    Pool(Function<ServerNode, Link> dial) {
        this.dial = dial;
    }

    Link take(ServerNode node) {
        Deque<Link> links = idleAt(node);
        for (Link link = links.poll(); link != null; link = links.poll()) {
            if (link.isOpen() && (link.idleMs() < TRUSTED_IDLE_MS || answers(link))) {
                return link;
            }
        }
        return dial.apply(node);
    }

    /** PINGs an idle connection, so that no write is left in doubt on one that the server was about to close. */
    private static boolean answers(Link link) {
        try {
            link.callAll(List.of(Command.of("PING")));
            return true;
        } catch (TransientFault e) {
            if (e.getCause() instanceof TimeoutException) {
                throw e;
            }
            return false;
        }
    }

    void give(Link link) {
        if (link.isOpen()) {
            idleAt(link.node()).push(link);
        }
    }

    private Deque<Link> idleAt(ServerNode node) {
        return idle.computeIfAbsent(node, unused -> new ConcurrentLinkedDeque<>());
    }

    @Override
    public void close() {
        idle.values().forEach(links -> links.forEach(Link::close));
    }
}
