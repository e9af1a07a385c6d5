package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Waits until what primaries hold now is on every replica that could be elected in their place. That is the cluster's
 * list, not the primary's: a replica whose link is cut leaves INFO and can still win, and a tool that poses as a
 * replica is in INFO and never can.
 */
public final class ReplicaBarrier {
    private static final Script TOUCH = Script.load(ReplicaBarrier.class, "touch.lua");
    private static final Command REPLICATION = Command.of("INFO", "replication");
    private static final long SLICE_MS = 500;

    /** Stands for an offset that INFO leaves out. Only WAIT can then confirm anything. */
    private static final long HIDDEN = -1;

    /** A primary's replicas must reach this offset. */
    private record Goal(List<ServerNode> replicas, long offset) {}

    private ReplicaBarrier() {}

    public static Command touch(Key scratch) {
        return TOUCH.on(List.of(scratch));
    }

    /** Throws {@link TransientFault} if a replica stays behind or one of the nodes stops being a primary. */
    public static void await(Cluster cluster, Collection<ServerNode> primaries) {
        long deadline = System.nanoTime() + cluster.access().timeout().toNanos();
        Map<ServerNode, Goal> goals = new LinkedHashMap<>();
        cluster.onEach(primaries, node -> List.of(ClusterNodes.ASK, REPLICATION))
                .forEach((node, replies) -> {
                    ServerInfo info = ServerInfo.of(replies.subList(1, 2));
                    Goal goal = new Goal(
                            ClusterNodes.parse(replies.get(0).text()).replicasOf(node),
                            info.number("master_repl_offset", HIDDEN));
                    if (behind(cluster, node, goal, info, 0) != null) {
                        goals.put(node, goal);
                    }
                });
        while (!goals.isEmpty()) {
            cluster.onEach(
                            List.copyOf(goals.keySet()),
                            node -> prompt(cluster, node, Objects.requireNonNull(goals.get(node))))
                    .forEach((node, replies) -> {
                        replies.get(0).orThrow();
                        ServerInfo info = ServerInfo.of(replies.subList(replies.size() - 1, replies.size()));
                        long acknowledged = replies.size() > 1 ? replies.get(1).number() : 0;
                        ServerNode late =
                                behind(cluster, node, Objects.requireNonNull(goals.get(node)), info, acknowledged);
                        if (late == null) {
                            goals.remove(node);
                        } else if (System.nanoTime() > deadline) {
                            throw TransientFault.waitedInVain("the replica " + late + " of " + node
                                    + " does not confirm its writes; let it catch up, or remove it from the cluster");
                        }
                    });
        }
    }

    /** Unasked, replicas report their offsets once a second. WAIT asks, but only for its own connection's writes. */
    private static List<Command> prompt(Cluster cluster, ServerNode primary, Goal goal) {
        if (!cluster.allows(Right.WAIT)) {
            if (goal.offset() == HIDDEN) {
                throw RetagException.failed(
                        primary + " has replicas, and neither allows WAIT nor gives their offsets in"
                                + " INFO, so retag cannot tell when a copy is safe. Grant +wait, and run again.");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            return List.of(REPLICATION);
        }
        return List.of(
                touch(OwnKeys.on(cluster.topology(), primary, "touch")),
                Command.of("WAIT", goal.replicas().size(), SLICE_MS),
                REPLICATION);
    }

    /** A replica that has not reached the goal, or null. {@code acknowledged} is what WAIT last returned. */
    private static @Nullable ServerNode behind(
            Cluster cluster, ServerNode primary, Goal goal, ServerInfo info, long acknowledged) {
        if (info.has("role") && !info.text("role").equals("master")) {
            throw TransientFault.change(primary + " is no longer a primary");
        }
        if (goal.offset() == HIDDEN) {
            return acknowledged < goal.replicas().size() ? goal.replicas().get(0) : null;
        }
        Map<String, Long> online = new HashMap<>(info.replicaOffsets());
        List<ServerNode> unlisted = new ArrayList<>();
        for (ServerNode replica : goal.replicas()) {
            Long offset = online.remove(replica.host() + ":" + replica.port());
            if (offset == null) {
                unlisted.add(replica);
            } else if (offset < goal.offset()) {
                return replica;
            }
        }
        // Behind NAT or TLS, a primary knows a replica by another address than the cluster does.
        for (ServerNode replica : unlisted) {
            if (online.size() < unlisted.size() || isCutOff(cluster, replica)) {
                // It may have been elected already.
                Majority.confirm(cluster);
                throw TransientFault.change("the replica " + replica + " of " + primary + " is not replicating, yet"
                        + " could be elected; repair its link, or remove it from the cluster");
            }
        }
        long confirmed = online.values().stream()
                .filter(offset -> offset >= goal.offset())
                .count();
        return confirmed < unlisted.size() ? unlisted.get(0) : null;
    }

    /** Whether a replica reports that its link to the primary is down. Only one that retag can reach can tell. */
    private static boolean isCutOff(Cluster cluster, ServerNode replica) {
        try {
            ServerNode announced = cluster.topology().nodes().stream()
                    .filter(node -> node.id().equals(replica.id()))
                    .findFirst()
                    .orElse(replica);
            return !cluster.info(announced, "replication")
                    .text("master_link_status")
                    .equals("up");
        } catch (TransientFault | RetagException unreachable) {
            return false;
        }
    }
}
