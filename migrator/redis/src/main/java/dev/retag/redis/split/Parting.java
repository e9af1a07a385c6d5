package dev.retag.redis.split;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** What becomes of an operation when its keys get their new tags. */
public sealed interface Parting {
    /** The most tags in one operation that is not an MGET or a DEL. */
    int MAX_TAGS = 4096;

    /** All keys share a tag. */
    record Whole() implements Parting {}

    /** It runs atomically on the tag of the key at this index, and the other keys follow. */
    record Split(int main) implements Parting {}

    /**
     * It cannot run.
     *
     * @param reason a clause that can follow "because"
     * @param cure the keys that the plan would have to call independent; empty if that would not help
     */
    record Refused(String reason, List<Key> cure) implements Parting {}

    /** @param home equal for keys that share a tag */
    static <H> Parting of(List<KeyUse> uses, Function<Key, H> home, Predicate<Key> independent) {
        List<H> homes = uses.stream().map(use -> home.apply(use.key())).toList();
        int tags = new HashSet<>(homes).size();
        if (tags <= 1) {
            return new Whole();
        }
        if (tags > MAX_TAGS) {
            return new Refused("it uses " + tags + " tags, and one operation may use " + MAX_TAGS, List.of());
        }
        int[] tied = IntStream.range(0, uses.size())
                .filter(i -> uses.get(i).tie() != Tie.NONE)
                .toArray();
        for (int i : tied) {
            if (!homes.get(i).equals(homes.get(tied[0]))) {
                return new Refused(uses.get(i).tie().reason(), List.of());
            }
        }
        int[] dependent = IntStream.range(0, uses.size())
                .filter(i -> !independent.test(uses.get(i).key()))
                .toArray();
        int main = tied.length > 0 ? tied[0] : freeChoice(uses, dependent, homes);
        List<Key> apart = IntStream.of(dependent)
                .filter(i -> !homes.get(i).equals(homes.get(main)))
                .mapToObj(i -> uses.get(i).key())
                .distinct()
                .toList();
        if (!apart.isEmpty()
                && tied.length > 0
                && independent.test(uses.get(main).key())) {
            return new Refused(uses.get(main).tie().reason(), apart);
        }
        return apart.isEmpty()
                ? new Split(main)
                : new Refused("the plan does not list " + apart.get(0) + " as independent", apart);
    }

    /** The main key of an operation that decides by none of its keys. If all are independent, it is the first written. */
    private static <H> int freeChoice(List<KeyUse> uses, int[] dependent, List<H> homes) {
        if (dependent.length > 0) {
            return fullestTag(dependent, homes);
        }
        return IntStream.range(0, uses.size())
                .filter(i -> uses.get(i).writes())
                .findFirst()
                .orElse(0);
    }

    /** The first key of the tag that has the most of these keys. Keeping that tag whole gives up the least. */
    private static <H> int fullestTag(int[] keys, List<H> homes) {
        Map<H, Integer> counts = new HashMap<>();
        IntStream.of(keys).forEach(i -> counts.merge(homes.get(i), 1, Integer::sum));
        int most = Collections.max(counts.values());
        return IntStream.of(keys)
                .filter(i -> counts.getOrDefault(homes.get(i), 0) == most)
                .findFirst()
                .orElseThrow();
    }

    /**
     * Under one plan, once all is switched.
     *
     * @param separate whether the new names are on another cluster
     */
    static Parting of(List<KeyUse> uses, Mapping mapping, boolean separate, Relaxations relaxations) {
        return of(uses, key -> Sighting.Home.of(mapping, separate, key), relaxations::isIndependent);
    }
}
