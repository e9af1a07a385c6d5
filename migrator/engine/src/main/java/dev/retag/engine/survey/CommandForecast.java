package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands a second on each primary, now and once the plan's keys have moved. */
public final class CommandForecast {
    /** @param after null if no traffic was seen, so that it is not known which keys the commands are for */
    record Rates(long before, @Nullable Long after) {}

    private final ClusterPair clusters;
    private final Map<ServerNode, Double> before = new HashMap<>();
    private final Map<ServerNode, Double> change = new HashMap<>();
    private boolean sampled;

    /** Asks each primary for its rate, so it comes before retag adds commands of its own. */
    public CommandForecast(ClusterPair clusters) {
        this.clusters = clusters;
        for (Cluster cluster : clusters.all()) {
            cluster.retrying(() -> {
                cluster.topology()
                        .primaries()
                        .forEach(node -> before.put(
                                node, (double) cluster.info(node, "stats").number("instantaneous_ops_per_sec", 0)));
                return true;
            });
        }
    }

    /**
     * Divides each node's commands as the sample's are divided. A node counts as the busier of what it reported and what
     * the sample shows, which may cover days.
     *
     * @param perSecond old names, with the commands a second that each stands for
     */
    public CommandForecast divide(Map<Key, Double> perSecond, Mapping mapping, SlotSet switched) {
        Map<ServerNode, Double> seen = new HashMap<>();
        perSecond.forEach((key, rate) -> seen.merge(nodeOf(key, mapping, switched), rate, Double::sum));
        seen.forEach((node, rate) -> before.merge(node, rate, Math::max));
        perSecond.forEach((key, rate) -> {
            ServerNode from = nodeOf(key, mapping, switched);
            double commands = rate / seen.getOrDefault(from, rate) * before.getOrDefault(from, rate);
            change.merge(from, -commands, Double::sum);
            change.merge(nodeOf(key, mapping, SlotSet.ALL), commands, Double::sum);
        });
        sampled = !perSecond.isEmpty();
        return this;
    }

    private ServerNode nodeOf(Key old, Mapping mapping, SlotSet switched) {
        Key renamed = mapping.forward(old);
        return renamed != null && switched.contains(renamed.slot())
                ? clusters.target().topology().owner(renamed.slot())
                : clusters.source().topology().owner(old.slot());
    }

    Rates of(ServerNode node) {
        double now = before.getOrDefault(node, 0.0);
        return new Rates(
                Math.round(now), sampled ? Math.max(0, Math.round(now + change.getOrDefault(node, 0.0))) : null);
    }
}
