package dev.retag.engine.check;

import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The guards that rest on INFO fields which a managed service may leave out. None of them goes blind unannounced. */
final class InfoFields {
    /** @param fields any one of them is enough */
    private record Guard(List<String> fields, String loss) {}

    private static final List<Guard> GUARDS = List.of(
            new Guard(List.of("used_memory"), "retag cannot stop before the node is full"),
            new Guard(List.of("maxmemory"), "retag cannot stop before the node is full"),
            new Guard(List.of("run_id", "master_replid"), "a restart can make a scan miss keys unnoticed"),
            new Guard(List.of("role"), "a failover is noticed later"),
            new Guard(List.of("aof_enabled"), "retag cannot wait for an AOF"),
            new Guard(List.of("rdb_saves", "server_time_usec"), "retag cannot wait for a snapshot"),
            new Guard(List.of("redis_version", "valkey_version"), "payload formats cannot be compared"));

    private InfoFields() {}

    static Optional<Finding> finding(ClusterPair clusters, Plan plan) {
        Map<Guard, ServerNode> blind = new LinkedHashMap<>();
        for (Cluster cluster : clusters.all()) {
            cluster.retrying(() -> {
                for (ServerNode node : cluster.topology().primaries()) {
                    ServerInfo info = cluster.info(node, "server", "memory", "persistence", "replication");
                    GUARDS.stream()
                            .filter(guard -> guard.fields().stream().noneMatch(info::has))
                            .forEach(guard -> blind.putIfAbsent(guard, node));
                }
                return true;
            });
        }
        if (blind.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.MISSING_INFO.found(
                plan,
                "INFO leaves out fields that retag's guards rest on.",
                "Cover each from the service's own console: see that the nodes have room for the copies and that no"
                        + " maintenance is due, and watch them during the job. Then add missing-info to \"accept\".",
                blind.size(),
                blind.entrySet().stream()
                        .map(lack -> lack.getValue() + " gives no "
                                + lack.getKey().fields().get(0) + ": "
                                + lack.getKey().loss())
                        .toList()));
    }
}
