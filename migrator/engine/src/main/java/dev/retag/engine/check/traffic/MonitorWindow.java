package dev.retag.engine.check.traffic;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Workers;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.feed.Monitor;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * A bounded look at one node's commands. Lines are only queued as they arrive, and parsed on the caller's thread, so
 * the node runs under MONITOR no longer than it takes to send them.
 */
final class MonitorWindow {
    private static final long MAX_QUEUED_BYTES = 32 << 20;
    private static final int BYTES_BESIDE_A_LINE = 48;
    private static final Duration POLL = Duration.ofMillis(5);
    private static final int LINES_BETWEEN_CHECKS = 500;

    /** A connection that is lost after fewer lines was reset, rather than dropped by a busy node. */
    private static final int LINES_OF_A_BUSY_NODE = 1_000;

    private static final int MAX_ATTEMPTS = 3;

    /** Reads the lines of one unbroken MONITOR connection. */
    interface Reader {
        void accept(MonitorLine line);

        /** Whether the window may end before its time. */
        default boolean hasSeenEnough(Duration elapsed) {
            return false;
        }

        /** No more lines will come. */
        default void end() {}
    }

    /** @param cutShort whether it ended early because the node dropped it, or sent faster than retag could read */
    record Result(Duration watched, long lines, boolean cutShort) {}

    private final Queue<byte[]> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicLong lines = new AtomicLong();
    private volatile long maxLines = Long.MAX_VALUE;
    private volatile boolean overflowed;

    private MonitorWindow() {}

    /**
     * Watches the primary of this slot until either limit. A reset or a failover starts the window again. A node that
     * is too busy to be followed is not watched a second time.
     *
     * @param readers makes a reader for each attempt, once MONITOR is on
     * @throws ServerError if MONITOR is not allowed
     */
    static Result watch(
            Cluster cluster, int slot, Duration duration, long maxLines, Function<ServerNode, Reader> readers) {
        AtomicInteger attempts = new AtomicInteger();
        return cluster.retrying(() -> {
            ServerNode node = cluster.topology().owner(slot);
            Result result = new MonitorWindow().read(cluster, node, duration, maxLines, readers);
            if (result.cutShort()
                    && result.lines() < LINES_OF_A_BUSY_NODE
                    && attempts.incrementAndGet() < MAX_ATTEMPTS) {
                throw TransientFault.outage(node + ": the MONITOR connection was closed", null);
            }
            return result;
        });
    }

    private Result read(
            Cluster cluster,
            ServerNode node,
            Duration duration,
            long wantedLines,
            Function<ServerNode, Reader> readers) {
        Reader reader;
        Duration elapsed = Duration.ZERO;
        boolean lost;
        try (Monitor monitor = Monitor.open(cluster, node, this::offer)) {
            reader = readers.apply(node);
            // What came while the reader was being made does not count towards the limit.
            maxLines = wantedLines == Long.MAX_VALUE ? wantedLines : lines.get() + wantedLines;
            long began = System.nanoTime();
            while (monitor.isOpen() && !isFull() && elapsed.compareTo(duration) < 0 && !reader.hasSeenEnough(elapsed)) {
                if (!deliverSome(reader)) {
                    cluster.stop().sleep(POLL);
                }
                cluster.stop().check();
                elapsed = Duration.ofNanos(System.nanoTime() - began);
            }
            lost = !monitor.isOpen();
        }
        while (deliverSome(reader)) {
            cluster.stop().check();
        }
        reader.end();
        return new Result(
                Collections.min(List.of(duration, elapsed)),
                lines.get(),
                (lost || overflowed) && lines.get() < maxLines);
    }

    private boolean isFull() {
        return overflowed || lines.get() >= maxLines;
    }

    private void offer(byte[] line) {
        if (!isFull()) {
            queue.add(line);
            lines.incrementAndGet();
            overflowed = queuedBytes.addAndGet(line.length + BYTES_BESIDE_A_LINE) > MAX_QUEUED_BYTES;
        }
    }

    /** Returns false if no line was waiting. */
    private boolean deliverSome(Reader reader) {
        for (int delivered = 0; delivered < LINES_BETWEEN_CHECKS; delivered++) {
            byte[] bytes = queue.poll();
            if (bytes == null) {
                return delivered > 0;
            }
            queuedBytes.addAndGet(-bytes.length - BYTES_BESIDE_A_LINE);
            MonitorLine line = MonitorLine.parse(bytes);
            if (line != null) {
                reader.accept(line);
            }
        }
        return true;
    }

    /** One slot of each primary that serves any of these. A node is named by a slot, so that a failover is followed. */
    static List<Integer> oneSlotOfEachNode(Cluster cluster, SlotSet slots) {
        ClusterTopology topology = cluster.topology();
        return topology.primariesOf(slots).stream()
                .map(node -> topology.slotsOf(node).intersect(slots).stream()
                        .findFirst()
                        .orElseThrow())
                .toList();
    }

    /** Does the work for all these slots at once. */
    static <T> List<T> onEach(List<Integer> slots, Function<Integer, T> work) {
        return slots.stream().map(slot -> Workers.start(() -> work.apply(slot))).toList().stream()
                .map(Workers.Task::await)
                .toList();
    }
}
