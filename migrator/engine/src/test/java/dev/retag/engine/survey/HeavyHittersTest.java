package dev.retag.engine.survey;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.names.Key;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HeavyHittersTest {
    private final Map<Key, Long> weights = new HashMap<>();
    private final Map<Key, Long> counts = new HashMap<>();

    /** A few heavy tags among thousands of light ones, some of which weigh nothing. */
    private HeavyHitters filled(HeavyHitters tags) {
        Random random = new Random(1);
        for (int n = 0; n < 50_000; n++) {
            Key tag = Key.of("tag:" + random.nextInt(1 + random.nextInt(1 + random.nextInt(5_000))));
            long weight = random.nextInt(4);
            tags.add(tag, weight);
            weights.merge(tag, weight, Long::sum);
            counts.merge(tag, 1L, Long::sum);
        }
        return tags;
    }

    @Test
    void withinItsCapacityItIsExact() {
        HeavyHitters tags = filled(new HeavyHitters());

        assertThat(tags.floor()).isZero();
        weights.forEach((tag, weight) -> {
            assertThat(tags.seen(tag)).isEqualTo(weight);
            assertThat(tags.count(tag)).isEqualTo(counts.get(tag));
        });
        assertThat(tags.count(Key.of("unseen"))).isZero();
        assertThat(tags.top(500))
                .isEqualTo(weights.keySet().stream()
                        .sorted(Comparator.comparingLong((Key tag) -> -weights.get(tag))
                                .thenComparing(Comparator.naturalOrder()))
                        .limit(500)
                        .toList());
    }

    @Test
    void beyondItEveryWeightIsShortByAtMostTheFloor() {
        HeavyHitters tags = filled(new HeavyHitters(60_000));

        assertThat(tags.floor()).isPositive();
        assertThat(tags.top(Integer.MAX_VALUE)).hasSizeLessThan(600).startsWith(Key.of("tag:0"));
        weights.forEach((tag, weight) -> assertThat(tags.seen(tag)).isBetween(weight - tags.floor(), weight));
    }
}
