package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.Rights;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a rewrite needs beyond the rights of any job. A script that is denied half way would leave its work half done. */
final class WriteRights {
    private static final int KEYS_A_QUESTION = 1_000;

    static final class Denied extends RetagException {
        final String what;

        Denied(String what) {
            super(
                    Exit.FAILED,
                    "The user may not use " + what + ", which rewriting stored names needs, so nothing was"
                            + " changed. Grant that on every node, and run again.",
                    null,
                    null);
            this.what = what;
        }
    }

    private WriteRights() {}

    static void requireCommands(ClusterPair clusters, String job) {
        Key key = OwnKeys.ofJob(job, "gate");
        List<Command> commands = List.of(
                Command.of("ZREM", key, "x"),
                Command.of("ZRANGE", key, 0, 0),
                Command.of("LSET", key, 0, "x"),
                Command.of("SMISMEMBER", key, "x"),
                Command.of("ZMSCORE", key, "x"));
        for (Cluster cluster : clusters.all()) {
            cluster.retrying(() -> {
                cluster.topology()
                        .primaries()
                        .forEach(node ->
                                require(cluster, node, link -> Rights.refusedCommands(link, commands, List.of())));
                return true;
            });
        }
    }

    /** Of these holders, those that stay. The job has written the others, or keys of the same patterns. */
    static void requireKeys(LiveKeys live, List<Holder> holders) {
        Cluster source = live.clusters().source();
        List<Key> staying = holders.stream()
                .filter(holder -> !holder.onTarget() && live.mapping().ruleOf(holder.key()) < 0)
                .map(Holder::key)
                .toList();
        for (int from = 0; from < staying.size(); from += KEYS_A_QUESTION) {
            List<Key> some = staying.subList(from, Math.min(staying.size(), from + KEYS_A_QUESTION));
            source.retrying(() -> {
                Map<ServerNode, List<Key>> byNode = some.stream()
                        .collect(Collectors.groupingBy(key -> source.topology().owner(key.slot())));
                byNode.forEach((node, keys) -> require(source, node, link -> Rights.refusedKeys(link, keys)));
                return true;
            });
        }
    }

    private static void require(Cluster cluster, ServerNode node, Function<Link, Collection<?>> refused) {
        try (Link link = cluster.open(node)) {
            String missing = refused.apply(link).stream()
                    .limit(FindingCode.EXAMPLES)
                    .map(Object::toString)
                    .collect(Collectors.joining(", "));
            if (!missing.isEmpty()) {
                throw new Denied(missing + " on " + node);
            }
        }
    }
}
