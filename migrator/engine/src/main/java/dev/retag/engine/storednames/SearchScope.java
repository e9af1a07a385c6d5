package dev.retag.engine.storednames;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import java.util.function.Predicate;

/** Which keys are searched for stored names, beside those that move. */
public enum SearchScope {
    /** The keys that share a tag with those that move. */
    @JsonProperty("SOURCE_TAGS_ONLY")
    SOURCE_TAGS,
    /**
     * The default: those, and a sample of the {@link OtherKeys}. It is stored under the name of the earlier default, so
     * that a following runner of either release understands a request from the other.
     */
    @JsonProperty("SOURCE_TAGS")
    SAMPLE,
    /** Every key of the source cluster. */
    ALL;

    /** The part of it in which every key is searched. */
    public SearchScope fullySearched() {
        return this == SAMPLE ? SOURCE_TAGS : this;
    }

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
