package dev.retag.engine.check.traffic;

import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells from a node's statistics whether an application is using it, so that an idle node is not watched. */
final class Activity {
    private static final Duration STEP = Duration.ofMillis(60);
    private static final long SHORTEST_MS = 120;
    private static final long LONGEST_MS = 1500;
    private static final long EXPECTED_COMMANDS = 4;
    private static final Pattern CALLS = Pattern.compile("calls=(\\d+)");

    /** What monitoring, replicas and connection pools send to a node that nobody uses. */
    private static final Pattern HOUSEKEEPING = Pattern.compile(
            "cmdstat_(info|ping|time|replconf|hello|auth|select|cluster|client|command|config|slowlog|latency|dbsize"
                    + "|memory|wait|readonly|role|pubsub)(\\|.*)?");

    private Activity() {}

    /** Waits for one command, as long as a few would take at the node's recent rate. */
    static boolean isIdle(Cluster cluster, ServerNode node) {
        ServerInfo first = cluster.info(node, "commandstats", "stats");
        if (first.fields().keySet().stream().noneMatch(field -> field.startsWith("cmdstat_"))) {
            return false;
        }
        long rate = first.number("instantaneous_ops_per_sec", 1);
        long longest = Math.max(SHORTEST_MS, rate == 0 ? 0 : Math.min(LONGEST_MS, 1000 * EXPECTED_COMMANDS / rate));
        for (long waited = 0; waited < longest; waited += STEP.toMillis()) {
            cluster.stop().sleep(STEP);
            if (work(cluster.info(node, "commandstats")) != work(first)) {
                return false;
            }
        }
        return true;
    }

    private static long work(ServerInfo info) {
        return info.fields().entrySet().stream()
                .filter(field -> field.getKey().startsWith("cmdstat_")
                        && !HOUSEKEEPING.matcher(field.getKey()).matches())
                .map(field -> CALLS.matcher(field.getValue()))
                .filter(Matcher::lookingAt)
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }
}
