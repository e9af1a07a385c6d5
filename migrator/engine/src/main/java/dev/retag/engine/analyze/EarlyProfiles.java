package dev.retag.engine.analyze;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.analyze.draft.TagProfile;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.cluster.OwnKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Profiles the tags that are likely to be the largest during the first pass, so that their keys need no second. Those
 * are the first to be seen in the fullest slots. A tag is profiled from its first key or not at all.
 */
final class EarlyProfiles {
    private static final int FULLEST_SLOTS = 30;
    private static final int TAGS_A_SLOT = 3;
    private static final int MAX_TAGS = 60;

    private final Map<Key, TagProfile> profiles = new HashMap<>();
    private final int[] places = new int[Slots.COUNT];
    private int placesLeft = MAX_TAGS;

    /** @param keysBySlot empty where the servers will not count; then any slot may be among the fullest */
    EarlyProfiles(List<Key> named, Optional<long[]> keysBySlot) {
        named.forEach(tag -> profiles.put(tag, new TagProfile(tag, true)));
        keysBySlot
                .map(counts -> Census.largest(counts, FULLEST_SLOTS))
                .orElseGet(() -> IntStream.range(0, Slots.COUNT))
                .forEach(slot -> places[slot] = TAGS_A_SLOT);
    }

    void visit(Key key, @Nullable KeyStats stats) {
        Key tag = key.tag();
        if (tag == null || OwnKeys.isOwn(key)) {
            return;
        }
        TagProfile profile = profiles.get(tag);
        if (profile == null && placesLeft > 0 && places[key.slot()] > 0) {
            placesLeft--;
            places[key.slot()]--;
            profile = new TagProfile(tag, true);
            profiles.put(tag, profile);
        }
        if (profile != null) {
            profile.add(key, stats);
        }
    }

    /** Null unless the profile holds every key of the tag. */
    @Nullable
    TagProfile of(Key tag) {
        return profiles.get(tag);
    }
}
