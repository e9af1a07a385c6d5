package dev.retag.engine.check;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Words;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.Protection;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.engine.survey.Moves;
import dev.retag.engine.survey.Primary;
import dev.retag.engine.survey.ServerVersion;
import dev.retag.engine.survey.WavePlanner;
import dev.retag.engine.survey.WavePlanner.Shortage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The findings that come from the servers rather than from the keys: no-room, version-skew, weak-target and clock-skew. */
final class ServerChecks {
    private static final Logger LOG = LoggerFactory.getLogger(ServerChecks.class);
    private static final long TOLERATED_CLOCK_SKEW_MS = 500;

    /** A clock's lead over this machine's lies between these bounds. */
    record Lead(ServerNode node, long least, long most) {}

    private ServerChecks() {}

    static Optional<Finding> noRoom(
            Plan plan, List<Primary> servers, List<Shortage> shortages, WavePlanner planner, int waves) {
        if (shortages.isEmpty()) {
            return Optional.empty();
        }
        List<String> examples = shortages.stream()
                .map(lack -> servers.get(lack.host()).node() + " would receive " + Words.bytes(lack.needed())
                        + (waves > 1 ? " in wave " + lack.wave() : "") + " and has room for "
                        + Words.bytes(lack.room()))
                .toList();
        int fewest = planner.fewestThatFit();
        return Optional.of(FindingCode.NO_ROOM.found(
                plan,
                "With the copies and their receipts beside the old keys, " + Words.count(shortages.size(), "node")
                        + " would come too near the memory limit.",
                fewest > 0
                        ? "It fits in " + Words.count(fewest, "wave") + ": pass --waves " + fewest
                                + ". Each wave frees its old keys before the next is copied."
                        : "No number of waves fits. Raise maxmemory or add a node, use a finer tag if one slot is too"
                                + " large, or move the keys to another cluster with --target-url.",
                shortages.size(),
                examples));
    }

    /**
     * A server restores only payloads of its own format or an older one. A rollback copies the other way, and any
     * replica may become a primary, so all that hold or receive these keys must share one format.
     */
    static Optional<Finding> versionSkew(Plan plan, ClusterPair clusters, List<Primary> servers, Moves moves) {
        Map<String, String> formats = new LinkedHashMap<>();
        for (Primary server : servers) {
            if (moves.keys() > 0 && !moves.involve(server)) {
                continue;
            }
            note(formats, server.node().toString(), server.info());
            Cluster cluster = server.source() ? clusters.source() : clusters.target();
            for (ServerNode replica : cluster.topology().replicasOf(server.node())) {
                try {
                    note(formats, "the replica " + replica, cluster.info(replica, "server"));
                } catch (TransientFault e) {
                    LOG.warn("The version of the replica {} was not checked: {}", replica, e.getMessage());
                }
            }
        }
        if (formats.size() < 2) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.VERSION_SKEW.found(
                plan,
                "The servers write " + formats.size() + " different payload formats. An older one cannot restore a"
                        + " newer one's keys, so the copy, a rollback or a failover would fail.",
                "Bring every primary and replica" + (clusters.separate() ? " of both clusters" : "")
                        + " to one version, then run the job.",
                formats.size(),
                List.copyOf(formats.values())));
    }

    private static void note(Map<String, String> formats, String node, ServerInfo info) {
        ServerVersion version = ServerVersion.of(info);
        formats.putIfAbsent(version.payloadFormat(), node + " runs " + version);
    }

    static Optional<Finding> weakTarget(Plan plan, ClusterPair clusters, SlotSet slots) {
        SlotSet from = KeyScan.Scope.of(plan.mapping().sources()).slots();
        SlotSet to = KeyScan.Scope.of(plan.mapping().targets()).slots().intersect(slots);
        List<String> lacks =
                clusters.retrying(() -> Protection.of(clusters.source(), from).lackedBy(clusters.target(), to));
        if (lacks.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.WEAK_TARGET.found(
                plan,
                "The keys would be less safe on " + Words.count(lacks.size(), "node")
                        + " than where they are: a crash or an eviction there could lose what it would not lose now.",
                "Give those nodes the replicas, AOF, snapshots and maxmemory-policy that the source has. If the keys may be lost, add weak-target to \"accept\".",
                lacks.size(),
                lacks));
    }

    static Optional<Finding> clockSkew(Plan plan, ClusterPair clusters) {
        List<Lead> leads = new ArrayList<>();
        for (Cluster cluster : clusters.all()) {
            leads.addAll(cluster.retrying(() -> cluster.topology().primaries().stream()
                    .map(node -> lead(cluster, node))
                    .toList()));
        }
        return clockSkew(plan, leads);
    }

    /** Only what no network delay can explain counts. */
    static Optional<Finding> clockSkew(Plan plan, List<Lead> leads) {
        Lead ahead = Collections.max(leads, Comparator.comparingLong(Lead::least));
        Lead behind = Collections.min(leads, Comparator.comparingLong(Lead::most));
        long skew = ahead.least() - behind.most();
        if (skew <= TOLERATED_CLOCK_SKEW_MS) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.CLOCK_SKEW.found(
                plan,
                "The nodes' clocks differ. Expiry times are copied as absolute times, so a key that changes node will"
                        + " expire that much earlier or later. A lock could end while its holder still counts on it.",
                "Synchronize the clocks before the job. If no key's expiry needs to be that exact, add clock-skew to \"accept\".",
                2,
                List.of(ahead.node() + " is at least " + skew + " ms ahead of " + behind.node())));
    }

    private static Lead lead(Cluster cluster, ServerNode node) {
        long sent = System.nanoTime() / 1_000_000;
        List<ServerReply> time = cluster.on(node).call(Command.of("TIME")).items();
        long theirs = time.get(0).number() * 1000 + time.get(1).number() / 1000;
        return new Lead(node, theirs - System.nanoTime() / 1_000_000, theirs - sent);
    }
}
