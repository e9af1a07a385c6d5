package dev.retag.redis.split;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.PatternException;
import java.util.List;
import java.util.Map;

/**
 * What a plan gives up so that more can be split. It can change while the job exists.
 *
 * @param independent patterns of old names, held as the {@code keep} list of a mapping with no rules
 * @param unordered whether a connection's pipelined commands may run out of order between nodes
 */
public record Relaxations(Mapping independent, boolean unordered) {
    public static final Relaxations NONE = of(List.of(), false);

    private static final String INDEPENDENT = "independent";
    private static final String PIPELINES = "pipelines";

    /** Throws {@link PatternException} for the first pattern that is faulty. */
    public static Relaxations of(List<String> independent, boolean unordered) {
        return new Relaxations(Mapping.of(independent, List.of()), unordered);
    }

    /** A gate without the fields relaxes nothing. */
    public static Relaxations fromFields(Map<String, String> gate) {
        String patterns = gate.getOrDefault(INDEPENDENT, "");
        return new Relaxations(
                patterns.isEmpty() ? NONE.independent : Mapping.fromJson(patterns),
                "unordered".equals(gate.get(PIPELINES)));
    }

    /** The gate's fields. */
    public Map<String, String> toFields() {
        return Map.of(
                INDEPENDENT,
                hasIndependent() ? independent.toJson() : "",
                PIPELINES,
                unordered ? "unordered" : "ordered");
    }

    public List<String> patterns() {
        return independent.keep();
    }

    public boolean hasIndependent() {
        return !patterns().isEmpty();
    }

    public boolean isIndependent(Key oldName) {
        return hasIndependent() && independent.ruleOf(oldName) == Mapping.KEPT;
    }
}
