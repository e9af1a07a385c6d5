package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The old names or the new names, with the cluster that holds them. */
public record Namespace(ClusterPair clusters, Mapping mapping, boolean isNew) {
    public static Namespace ofOldNames(ClusterPair clusters, Mapping mapping) {
        return new Namespace(clusters, mapping, false);
    }

    public Cluster cluster() {
        return isNew ? clusters.target() : clusters.source();
    }

    public Namespace other() {
        return new Namespace(clusters, mapping, !isNew);
    }

    public Key name(NamePair pair) {
        return isNew ? pair.newName() : pair.oldName();
    }

    public List<Key> names(List<NamePair> pairs) {
        List<Key> names = new ArrayList<>(pairs.size());
        pairs.forEach(pair -> names.add(name(pair)));
        return names;
    }

    /** Null unless this is a name on this side of a key that moves. */
    public @Nullable NamePair pairOf(Key name) {
        Key other = isNew ? mapping.back(name) : mapping.forward(name);
        if (other == null) {
            return null;
        }
        return isNew ? new NamePair(other, name) : new NamePair(name, other);
    }

    public List<KeyPattern> patterns() {
        return isNew ? mapping.targets() : mapping.sources();
    }

    /** What all names of this side start with. */
    byte[] commonPrefix() {
        return patterns().stream()
                .map(KeyPattern::prefix)
                .reduce(Namespace::commonStart)
                .orElseThrow();
    }

    private static byte[] commonStart(byte[] one, byte[] other) {
        int differs = Arrays.mismatch(one, other);
        return differs < 0 ? one : Arrays.copyOf(one, differs);
    }

    /** Where to look for this side's names of the keys that move to these slots. */
    public KeyScan.Scope scope(SlotSet targetSlots) {
        KeyScan.Scope scope = KeyScan.Scope.of(patterns());
        return isNew ? scope.within(targetSlots) : scope;
    }

    /** The check before the job saw only the keys of that moment, so each key is checked again before it is written. */
    public void requireSound(NamePair pair) {
        if (!mapping.mapsBack(pair.oldName(), pair.newName())) {
            throw RetagException.refused("collision: " + pair.oldName() + " would become " + pair.newName()
                    + ", which does not map back to it. Rename that key, or abort the job and change the rules.");
        }
        if (!clusters.separate() && mapping.forward(pair.newName()) != null) {
            throw RetagException.refused("chain: " + pair.oldName() + " would become " + pair.newName()
                    + ", which a rule moves again. Rename that key, or abort the job and change the rules.");
        }
    }

    /** Unix milliseconds by the clock of the node that has this name. */
    public long now(NamePair pair) {
        return cluster().timeAt(name(pair).slot());
    }

    /** The same for each of these keys. Neighbours in one slot share a look at the clock. */
    long[] now(List<NamePair> pairs) {
        long[] times = new long[pairs.size()];
        for (int i = 0, lastSlot = -1; i < times.length; i++) {
            int slot = name(pairs.get(i)).slot();
            times[i] = slot == lastSlot ? times[i - 1] : cluster().timeAt(slot);
            lastSlot = slot;
        }
        return times;
    }
}
