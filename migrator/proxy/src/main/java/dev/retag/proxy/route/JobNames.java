package dev.retag.proxy.route;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.redis.split.Relaxations;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One job's part in the naming.
 *
 * @param switched the slots of the new names that are live
 * @param onTarget whether its new names are on the target cluster
 * @param forgotten whether it is switched for good, and so takes no more findings
 * @param epoch rises whenever its rules or its switched slots change
 */
public record JobNames(
        String job,
        Mapping mapping,
        SlotSet switched,
        boolean onTarget,
        boolean forgotten,
        long epoch,
        Relaxations relaxations) {
    /** The slots in which one of its old names can lie. */
    public SlotSet oldSlots() {
        return oldSlots(mapping);
    }

    public static SlotSet oldSlots(Mapping mapping) {
        List<KeyPattern> sources = mapping.sources();
        return sources.stream().allMatch(pattern -> pattern.slot().isPresent())
                ? SlotSet.of(sources.stream()
                        .mapToInt(pattern -> pattern.slot().orElseThrow())
                        .toArray())
                : SlotSet.ALL;
    }

    /** Those of its old names, and of its independent keys. */
    public List<KeyPattern> patterns() {
        return Stream.concat(mapping.sources().stream(), relaxations.independent().kept().stream())
                .toList();
    }

    /** The tags that its rules spell out in full. */
    public Set<Key> oldTags() {
        return mapping.sources().stream()
                .flatMap(pattern -> pattern.literals().stream())
                .map(literal -> Key.of(literal).tag())
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
