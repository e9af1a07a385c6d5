package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.Rights;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commands that a job cannot do without, checked by the dry run and before the first write. docs/access.md lists them too. */
public final class RequiredCommands {
    private static final Logger LOG = LoggerFactory.getLogger(RequiredCommands.class);
    private static final String FIX = "Grant that on every node; docs/access.md has the smallest ACL.";

    /** K stands for a key. Each has enough arguments for a server to go on to its rights. */
    private static final List<String> COMMANDS = List.of("""
            EVAL x 0, EVALSHA x 0, PING, TIME, INFO, SCAN 0, CLUSTER NODES, WATCH K, TYPE K, EXISTS K,
            PTTL K, DUMP K, RESTORE K 0 x, UNLINK K, RENAME K K, PEXPIREAT K 0, GET K, SET K x, HGET K x, HMGET K x,
            HGETALL K, HLEN K, HSET K x x, HDEL K x, HINCRBY K x 1, RPUSH K x, LINDEX K 0, LTRIM K 0 0,
            LRANGE K 0 0, SADD K x, SREM K x, SMEMBERS K, STRLEN K, GETRANGE K 0 0, GETBIT K 0, SETRANGE K 0 x,
            LLEN K, SCARD K, SSCAN K 0, ZCARD K, ZSCAN K 0, ZADD K 0 x, HSCAN K 0, XLEN K, XINFO STREAM K,
            XINFO GROUPS K, XINFO CONSUMERS K x, XGROUP CREATECONSUMER K x x,
            XRANGE K - +, XPENDING K x, XADD K * x x, XGROUP CREATE K x 0, XCLAIM K x x 0 0, XDEL K 0,
            XTRIM K MAXLEN 0, XSETID K 0""".split(",\\s"));

    /** Needed only on servers that have them. */
    private static final List<String> NEWER =
            List.of("HPEXPIRETIME K FIELDS 1 x", "HPEXPIREAT K 1 FIELDS 1 x", "XNACK K x FAIL IDS 1 0", "XCFGSET K");

    private static final Set<String> PLAIN_WRITES = Set.of("SET", "HSET", "RPUSH", "UNLINK", "RESTORE");

    private RequiredCommands() {}

    /** Fails, naming all that is missing. */
    public static void check(ClusterPair clusters, Plan plan) {
        List<String> missing = describe(missing(clusters, plan));
        if (!missing.isEmpty()) {
            throw RetagException.failed("The user may not use " + String.join("; ", missing)
                    + ", so nothing was written. " + FIX + " Then run again.");
        }
    }

    /** A user who may write nothing at all is meant for dry runs, and is told so without being stopped. */
    static Optional<Finding> finding(ClusterPair clusters, Plan plan) {
        Map<Set<String>, List<ServerNode>> missing = missing(clusters, plan);
        if (missing.isEmpty()) {
            return Optional.empty();
        }
        List<String> lines = describe(missing);
        Finding found = FindingCode.MISSING_RIGHT.found(
                plan,
                "The job needs something that this user may not use, or that the server does not offer.",
                FIX + " If another user will run the job, add missing-right to \"accept\".",
                lines.size(),
                lines);
        boolean reader = missing.keySet().stream().allMatch(refused -> refused.containsAll(PLAIN_WRITES));
        return Optional.of(
                reader
                        ? found.asWarning("This user may only read.", "Run plan once as the user who will run the job.")
                        : found);
    }

    /** The nodes, by what they refuse. A replica counts, because it may become a primary half way. */
    private static Map<Set<String>, List<ServerNode>> missing(ClusterPair clusters, Plan plan) {
        Map<Set<String>, List<ServerNode>> nodes = new LinkedHashMap<>();
        for (Cluster cluster : clusters.all()) {
            cluster.retrying(() -> refusedByNode(clusters, plan, cluster))
                    .forEach((node, refused) -> nodes.computeIfAbsent(refused, same -> new ArrayList<>())
                            .add(node));
        }
        nodes.remove(Set.of());
        return nodes;
    }

    private static List<String> describe(Map<Set<String>, List<ServerNode>> nodes) {
        return nodes.entrySet().stream()
                .map(lack -> String.join(", ", lack.getKey()) + " on "
                        + lack.getValue().get(0)
                        + (lack.getValue().size() > 1
                                ? " and " + Words.count(lack.getValue().size() - 1, "more node")
                                : ""))
                .toList();
    }

    private static Map<ServerNode, Set<String>> refusedByNode(ClusterPair clusters, Plan plan, Cluster cluster) {
        ClusterTopology topology = cluster.topology();
        Map<ServerNode, Set<String>> byNode = new LinkedHashMap<>();
        Key gate = OwnKeys.ofJob(plan.job(), "gate");
        List<Command> commands = new ArrayList<>(on(gate, COMMANDS));
        if (cluster.equals(clusters.source())) {
            commands.add(Command.of("PUBLISH", gate, "x"));
        }
        KeyRights keys = new KeyRights(clusters, plan, cluster);
        for (ServerNode node : topology.nodes()) {
            boolean primary = topology.primaries().contains(node);
            try (Link link = cluster.open(node)) {
                Set<String> refused = new LinkedHashSet<>();
                if (primary && Rights.hidesTimeFromScripts(link, OwnKeys.on(topology, node, "probe"))) {
                    refused.add("TIME inside a script");
                }
                if (!topology.replicasOf(node).isEmpty() && cannotConfirmReplicas(link)) {
                    refused.add("WAIT, which is needed where INFO gives no replication offsets,");
                }
                keys.refusedAt(link).forEach(key -> refused.add("keys such as " + key));
                refused.addAll(Rights.refusedCommands(link, commands, on(gate, NEWER)));
                byNode.put(node, refused);
            } catch (TransientFault e) {
                if (primary) {
                    throw e;
                }
                LOG.warn("The rights on the replica {} were not checked: {}", node, e.getMessage());
            }
        }
        return byNode;
    }

    private static boolean cannotConfirmReplicas(Link link) {
        List<ServerReply> replies =
                link.serving().callAll(List.of(Command.of("INFO", "replication"), Command.of("WAIT", 0, 1)));
        return !replies.get(0).isError()
                && replies.get(1).isError()
                && !ServerInfo.of(replies.subList(0, 1)).has("master_repl_offset");
    }

    private static List<Command> on(Key key, List<String> commands) {
        return commands.stream()
                .map(words -> Stream.of(words.split(" ")).map(word -> word.equals("K") ? key : word))
                .map(words -> Command.of(words.toArray()))
                .toList();
    }
}
