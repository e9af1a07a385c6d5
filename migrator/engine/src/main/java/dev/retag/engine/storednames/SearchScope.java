package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import java.util.function.Predicate;

/** Which keys are searched for stored names, beside those that move. */
public enum SearchScope {
    /** The keys that share a tag with those that move. */
    SOURCE_TAGS,
    /** Every key of the source cluster. */
    ALL;

    /** What to list, to find the keys that are searched in full. */
    KeyScan.Scope listing(Mapping mapping) {
        return this == ALL ? KeyScan.Scope.ALL : KeyScan.Scope.tagsOf(mapping.sources());
    }

    /** Of the keys that no rule moves, those that are searched in full. */
    public Predicate<Key> staying(ClusterPair clusters, Mapping mapping) {
        SourceTags tags = new SourceTags(mapping);
        return key -> (this == ALL || tags.contain(key)) && isApplications(clusters, mapping, key);
    }

    /** Whether a key that no rule moves is the application's, rather than retag's or a copy. */
    private static boolean isApplications(ClusterPair clusters, Mapping mapping, Key key) {
        return !OwnKeys.isOwn(key) && (clusters.separate() || mapping.back(key) == null);
    }
}
