package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.storednames.SearchScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keys of the source tags that no rule moves. */
public record StayingKeys(ClusterPair clusters, Plan plan, Pacer pacer) {
    private static final long MAX_BYTES = 4 << 20;
    private static final int BYTES_BESIDE_A_NAME = 48;

    /** Lists them now. Null if they are too many to hold. */
    public @Nullable List<Key> list() {
        return clusters.source()
                .retrying(() -> {
                    List<Key> keys = new ArrayList<>();
                    long[] bytes = {0};
                    scan(key -> {
                        bytes[0] += key.length() + BYTES_BESIDE_A_NAME;
                        if (bytes[0] <= MAX_BYTES) {
                            keys.add(key);
                        }
                    });
                    return bytes[0] <= MAX_BYTES ? Optional.of(keys) : Optional.<List<Key>>empty();
                })
                .orElse(null);
    }

    /** Hands over those among {@code listed}, or if that is null those that a scan finds. */
    public void each(@Nullable List<Key> listed, Consumer<Key> visitor) {
        if (listed == null) {
            scan(visitor);
        } else {
            listed.stream().filter(stays()).forEach(visitor);
        }
    }

    private void scan(Consumer<Key> visitor) {
        Predicate<Key> stays = stays();
        KeySurvey.pages(
                clusters.source(),
                KeyScan.Scope.tagsOf(plan.mapping().sources()),
                pacer,
                page -> page.stream().filter(stays).forEach(visitor));
    }

    private Predicate<Key> stays() {
        Predicate<Key> inSourceTags = SearchScope.SOURCE_TAGS.staying(clusters, plan.mapping());
        return key -> plan.mapping().forward(key) == null && inSourceTags.test(key);
    }
}
