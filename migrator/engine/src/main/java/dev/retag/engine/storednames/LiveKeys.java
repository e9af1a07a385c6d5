package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import java.util.List;
import java.util.function.Predicate;

/**
 * The keys whose values are searched: each moving key under its live name, and some of those that stay.
 *
 * @param switched the target slots whose new names are live
 * @param scope where the old names and the staying keys are, on the source cluster
 * @param stays which of the keys there that no rule moves are wanted
 */
public record LiveKeys(
        ClusterPair clusters, Mapping mapping, SlotSet switched, KeyScan.Scope scope, Predicate<Key> stays) {

    /** One listing, and one change feed. */
    record Part(boolean onTarget, Cluster cluster, KeyScan.Scope scope, List<byte[]> prefixes, Predicate<Key> wanted) {}

    /** A name on one of the two clusters. */
    record Place(Key key, boolean onTarget) {}

    public static LiveKeys of(ClusterPair clusters, Mapping mapping, SearchScope scope, SlotSet switched) {
        return new LiveKeys(clusters, mapping, switched, scope.listing(mapping), scope.staying(clusters, mapping));
    }

    /** The same keys after a switch. */
    public LiveKeys withSwitched(SlotSet slots) {
        return new LiveKeys(clusters, mapping, slots, scope, stays);
    }

    List<Part> parts() {
        // A key can have any text before its tag.
        Part old = new Part(false, clusters.source(), scope, List.of(new byte[0]), key -> {
            Key renamed = mapping.forward(key);
            return renamed == null ? stays.test(key) : !switched.contains(renamed.slot());
        });
        if (switched.isEmpty()) {
            return List.of(old);
        }
        return List.of(
                old,
                new Part(
                        true,
                        clusters.target(),
                        KeyScan.Scope.of(mapping.targets()).within(switched),
                        mapping.targets().stream().map(KeyPattern::prefix).toList(),
                        key -> switched.contains(key.slot()) && isNewName(key)));
    }

    private boolean isNewName(Key key) {
        return mapping.back(key) != null && (clusters.separate() || mapping.ruleOf(key) == Mapping.UNMATCHED);
    }

    Cluster cluster(boolean onTarget) {
        return onTarget ? clusters.target() : clusters.source();
    }

    /** Where a key that was listed here is live once all new names are, or all old ones. */
    Place once(boolean newAreLive, Key key, boolean onTarget) {
        Key other = newAreLive == onTarget ? null : onTarget ? mapping.back(key) : mapping.forward(key);
        return other == null ? new Place(key, onTarget) : new Place(other, newAreLive);
    }

    /**
     * Where the key that a stored name stands for is now.
     *
     * @param onTarget where to look for a name that the plan does not know
     */
    Place of(Key name, boolean onTarget) {
        Key renamed = mapping.forward(name);
        Key old = renamed != null ? name : mapping.back(name);
        if (old == null) {
            return new Place(name, onTarget && mapping.ruleOf(name) != Mapping.KEPT);
        }
        Key fresh = renamed != null ? renamed : name;
        return switched.contains(fresh.slot()) ? new Place(fresh, true) : new Place(old, false);
    }
}
