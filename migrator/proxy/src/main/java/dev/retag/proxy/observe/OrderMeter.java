package dev.retag.proxy.observe;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.client.names.Key;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Topology;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.Collections;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out, for one connection, how many more round trips its pipelined commands would take to stay in order once
 * their keys are on several nodes. If those would take as long as the commands did, its throughput would halve.
 */
public final class OrderMeter {
    private static final long WINDOW = MILLISECONDS.toNanos(500);

    /** So few are a burst, whatever the distance. */
    private static final int LEAST_WAITS = 100;

    private final Observer observer;
    private @Nullable Node lastNode;
    private Set<Key> lastSplit = Set.of();
    private boolean anyWrites;
    private boolean anyPending;
    private long windowStart;
    private int waits;

    public OrderMeter(Observer observer) {
        this.observer = observer;
    }

    /**
     * @param job the one that has yet to switch keys of this connection
     * @param pipelined whether earlier commands are still unanswered
     */
    public void onSent(
            JobNames job,
            Placement keys,
            boolean writes,
            boolean pipelined,
            NodeConnection to,
            Topology topology,
            long now) {
        Node node = keys.isParted()
                ? null
                : keys.size() == 0 ? to.node() : topology.owner(keys.main().eventualPlace());
        boolean unordered = job.relaxations().unordered();
        Set<Key> split = unordered && node == null && writes
                ? keys.all().stream().map(Location::asked).collect(Collectors.toSet())
                : Set.of();
        boolean mustWait = unordered
                ? !Collections.disjoint(split, lastSplit)
                : (anyWrites || writes) && (anyPending || keys.isPending()) && (node == null || !node.equals(lastNode));
        if (!pipelined || mustWait) {
            anyWrites = false;
            anyPending = false;
        }
        waits += pipelined && mustWait ? (node == null && writes ? 2 : 1) : 0;
        anyWrites |= writes;
        anyPending |= keys.isPending();
        lastNode = node;
        lastSplit = split.isEmpty() && pipelined ? lastSplit : split;
        long elapsed = now - windowStart;
        if (windowStart == 0 || elapsed >= WINDOW) {
            if (windowStart != 0 && waits >= LEAST_WAITS && (double) waits * to.roundTrip() >= elapsed) {
                observer.slowedByOrder(
                        job,
                        unordered ? "pipelined operations across tags" : "pipelined commands",
                        waits * SECONDS.toNanos(1) / elapsed);
            }
            windowStart = now;
            waits = 0;
        }
    }
}
