package dev.retag.engine.switchover;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import dev.retag.engine.catalogue.RunningProxies.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts off the proxies that a switch will not wait for: those that have stopped checking in, that go by the catalogue, or
 * that have not seen the job yet. Commands left in their buffers then never reach a node.
 *
 * <p>It runs before the hold, and so costs the application nothing. That is early enough: every primary is marked before
 * the connections are listed, and a proxy uses a connection only after reading the catalogue once it was named. So a
 * connection that was not listed belongs to a proxy that has seen the mark and registered, and the drain waits for it.
 */
public final class ProxyFence {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyFence.class);
    private static final Duration POLL = Duration.ofMillis(20);

    /** A healthy proxy finds a new job within this part of the catalogue's lease. */
    private static final int JOINS_PER_LEASE = 8;

    /** @param incomplete whether a proxy may have connections that could not be listed */
    public record Listing(List<Connection> connections, boolean incomplete) {}

    /** The nodes that hold the live names. */
    public interface Nodes {
        /** Has every primary's copy of the catalogue say that a switch is under way. */
        void mark();

        /** The connections of this job's proxies. */
        Listing list();

        /** False if that is not allowed. */
        boolean kill(List<Connection> connections);
    }

    private final Nodes nodes;
    private final Clock clock;
    private final long leaseMs;
    private @Nullable Long markedAt;

    /** @param leaseMs the catalogue's lease */
    public ProxyFence(Nodes nodes, Clock clock, long leaseMs) {
        this.nodes = nodes;
        this.clock = clock;
        this.leaseMs = leaseMs;
    }

    /** Marks the switch, and gives proxies that are new to the job time to register, so that they need not be cut off. */
    void announce(GatePort gate, HoldOptions holding, Runnable meanwhile) {
        nodes.mark();
        if (markedAt == null) {
            markedAt = clock.millis();
        }
        Listing listing = nodes.list();
        if (listing.incomplete()) {
            outwaitLease("CLIENT LIST", holding, meanwhile);
        }
        List<String> expected = listing.connections().stream()
                .map(Connection::proxy)
                .filter(ProxyName::followsCatalogue)
                .toList();
        awaitRegistered(expected, gate, clock, leaseMs, meanwhile);
    }

    /** Waits for as long as healthy proxies take to find the job. */
    public static void awaitRegistered(
            List<String> expected, GatePort gate, Clock clock, long leaseMs, Runnable meanwhile) {
        long deadline = clock.millis() + leaseMs / JOINS_PER_LEASE;
        while (!expected.isEmpty() && !gate.clients().keySet().containsAll(expected) && clock.millis() < deadline) {
            meanwhile.run();
            clock.sleep(POLL);
        }
    }

    /** The clients are read after the connections, or a proxy that is just starting would look like a dropped one. */
    void raise(GatePort gate, RollCall.Roll roll, HoldOptions holding, Runnable meanwhile) {
        List<Connection> connections = nodes.list().connections();
        if (connections.isEmpty()) {
            return;
        }
        for (Connection connection : connections) {
            if (ProxyName.isSwitchedForGood(connection.proxy())) {
                throw RetagException.refused("Nothing was switched, because " + connection.proxy()
                        + " runs with --switched and would not follow. Replace it with a proxy of this release.");
            }
        }
        Map<String, String> awaited = new TreeMap<>(gate.clients());
        awaited.entrySet().removeAll(roll.excused().entrySet());
        List<Connection> stray = connections.stream()
                .filter(connection -> !awaited.containsKey(connection.proxy()))
                .toList();
        if (stray.isEmpty()) {
            return;
        }
        List<String> proxies = stray.stream().map(Connection::proxy).distinct().toList();
        LOG.info("Closing the connections of {}, which does not check in", String.join(", ", proxies));
        if (!nodes.kill(stray)) {
            LOG.warn("CLIENT KILL is not allowed, so a late write from that proxy will be a conflict");
            if (proxies.stream().anyMatch(ProxyName::followsCatalogue)) {
                outwaitLease("CLIENT KILL", holding, meanwhile);
            }
        }
    }

    /** Waits one catalogue lease, after which every proxy has seen the mark, or has stopped serving. */
    private void outwaitLease(String denied, HoldOptions holding, Runnable meanwhile) {
        long deadline = Objects.requireNonNull(markedAt) + leaseMs;
        if (holding.vouched() || clock.millis() > deadline) {
            return;
        }
        LOG.info("Waiting {} s for every proxy to see the switch, because {} is not allowed", leaseMs / 1000, denied);
        while (clock.millis() <= deadline) {
            meanwhile.run();
            clock.sleep(POLL);
        }
    }
}
