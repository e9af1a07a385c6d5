package dev.retag.engine.storednames;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a rewrite has to do.
 *
 * @param names the stored names that change
 * @param keys the keys that hold them
 * @param families the families of those keys with the most names
 * @param stopMs an estimate of how long the rewrite keeps the writers stopped
 */
public record RewriteForecast(long names, long keys, List<Family> families, long stopMs) {
    private static final int MAX_COUNTED = 10_000;
    private static final int MAX_SHOWN = 20;

    /** @param shape of the keys' old names, such as {@code {tenant:42}:order:<id>:head} */
    public record Family(String shape, String type, long keys, long names) {}

    static RewriteForecast of(Holders holders, LiveKeys live) {
        Map<String, Family> families = new HashMap<>();
        StopEstimate estimate = new StopEstimate();
        holders.forEach(some -> some.forEach(holder -> {
            estimate.add(holder);
            String shape = Objections.familyOf(holder.key(), live.mapping());
            String type = holder.type().word();
            if (families.size() < MAX_COUNTED || families.containsKey(type + shape)) {
                families.merge(
                        type + shape,
                        new Family(shape, type, 1, holder.names()),
                        (sum, one) -> new Family(shape, type, sum.keys + 1, sum.names + one.names));
            }
        }));
        return new RewriteForecast(
                estimate.names(),
                estimate.keys(),
                families.values().stream()
                        .sorted(Comparator.comparingLong(Family::names)
                                .reversed()
                                .thenComparing(Family::shape))
                        .limit(MAX_SHOWN)
                        .toList(),
                estimate.millis(live.clusters()));
    }
}
