package dev.retag.engine.pace;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Measures the primaries' latency and replica lag. Used by one thread. */
final class Gauges {
    private static final List<Command> PING = List.of(Command.of("PING"));
    private static final long LAG_LIMIT = TimeUnit.MILLISECONDS.toNanos(2_500);
    private static final int NODES_A_PROBE = 3;

    private record Primary(Cluster cluster, ServerNode node) {}

    private record Probe(long micros, ServerNode node) {}

    /** The primary had reached this offset at this time. */
    private record Mark(long offset, long at) {}

    private final ClusterPair clusters;
    private final Map<ServerNode, NodeLatency> latencies = new HashMap<>();
    private final Map<ServerNode, Mark> marks = new HashMap<>();
    private final List<Probe> probes = new ArrayList<>();
    private int turn;

    Gauges(ClusterPair clusters) {
        this.clusters = clusters;
    }

    /** Times a PING on the next few primaries, as an application would feel it. */
    void probe() {
        List<Primary> all = primaries();
        for (int i = 0; i < Math.min(NODES_A_PROBE, all.size()); i++) {
            turn = (turn + 1) % all.size();
            Primary primary = all.get(turn);
            long began = System.nanoTime();
            primary.cluster().on(primary.node()).callAll(PING);
            probes.add(new Probe(timed(primary.node(), began), primary.node()));
        }
    }

    /** Reads every primary's INFO, tells the guard, and sums up the probes since the last reading. */
    Load read(MemoryGuard guard, Load.Demand demand) {
        String lagging = "";
        String fullest = "";
        long roundTrip = 0;
        long headroom = Load.CALM.headroom();
        for (Primary primary : primaries()) {
            Memory memory = guard.sample(primary.cluster(), primary.node());
            long began = System.nanoTime();
            ServerInfo info = primary.cluster().info(primary.node(), "cpu", "replication");
            timed(primary.node(), began);
            NodeLatency latency = latencyOf(primary.node());
            latency.noteCpu(info, began);
            roundTrip = Math.max(roundTrip, latency.roundTripMicros());
            if (memory.headroom() < headroom) {
                headroom = memory.headroom();
                fullest = primary.node().address();
            }
            if (!primary.cluster().topology().replicasOf(primary.node()).isEmpty() && lags(primary.node(), info)) {
                lagging = primary.node().address();
            }
        }
        probes.sort(Comparator.comparingLong(this::delay).reversed());
        // The second worst: one slow answer can be this process's own pause.
        Probe slow = probes.size() < 2 ? null : probes.get(1);
        probes.clear();
        return slow == null
                ? new Load(0, "", lagging, headroom, fullest, roundTrip, demand)
                : new Load(delay(slow), slow.node().address(), lagging, headroom, fullest, roundTrip, demand);
    }

    private long timed(ServerNode node, long began) {
        long micros = (System.nanoTime() - began) / 1_000;
        latencyOf(node).noteAnswer(micros);
        return micros;
    }

    private long delay(Probe probe) {
        return latencyOf(probe.node()).delayIn(probe.micros());
    }

    private NodeLatency latencyOf(ServerNode node) {
        return latencies.computeIfAbsent(node, unused -> new NodeLatency());
    }

    /** Replicas report once a second, so lag is measured in time: how long an offset has gone unconfirmed. A tool that poses as a replica stays at 0. */
    private boolean lags(ServerNode node, ServerInfo info) {
        Mark mark = marks.get(node);
        if (mark == null
                || info.replicaOffsets().values().stream().allMatch(offset -> offset == 0 || offset >= mark.offset())) {
            marks.put(node, new Mark(info.number("master_repl_offset", 0), System.nanoTime()));
            return false;
        }
        return System.nanoTime() - mark.at() > LAG_LIMIT;
    }

    private List<Primary> primaries() {
        return clusters.all().stream()
                .flatMap(cluster -> cluster.topology().primaries().stream().map(node -> new Primary(cluster, node)))
                .toList();
    }
}
