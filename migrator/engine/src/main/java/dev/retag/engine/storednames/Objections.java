package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.engine.plan.Case;
import dev.retag.engine.value.references.StoredName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The keys whose stored names stand in the way, by family. Past a bound they are only counted. */
final class Objections {
    private static final int MAX_A_FAMILY = 100;
    private static final int MAX_FAMILIES = 200;

    private static final class Family {
        final StoredName example;
        final Map<Key, StoredName> keys = new LinkedHashMap<>();
        long more;

        Family(StoredName example) {
            this.example = example;
        }
    }

    private final Mapping mapping;
    private final Predicate<String> accepted;
    private final Map<String, Family> families = new LinkedHashMap<>();
    private final Map<Key, Family> remembered = new HashMap<>();

    /** @param accepted whether the plan lets a {@link #familyOf family} pass */
    Objections(Mapping mapping, Predicate<String> accepted) {
        this.mapping = mapping;
        this.accepted = accepted;
    }

    /** The shape of a key's old name, so that what a plan accepts holds on both sides of a switch. */
    static String familyOf(Key key, Mapping mapping) {
        Key old = mapping.ruleOf(key) == Mapping.UNMATCHED ? mapping.back(key) : null;
        return KeyShape.of(old == null ? key : old, mapping);
    }

    void add(StoredName name) {
        String shape = familyOf(name.holder(), mapping);
        // Only the whole code can accept the families that have no name of their own.
        boolean named = families.size() < MAX_FAMILIES || families.containsKey(shape) || accepted.test(shape);
        Family family = families.computeIfAbsent(named ? shape : "", any -> new Family(name));
        if (family.keys.size() < MAX_A_FAMILY) {
            family.keys.put(name.holder(), name);
            remembered.put(name.holder(), family);
        } else {
            family.more++;
        }
    }

    void remove(Key holder) {
        Family family = remembered.remove(holder);
        if (family != null) {
            family.keys.remove(holder);
        }
    }

    /** Whether all that stands in the way was only counted, so that it takes a new search to tell if it still does. */
    boolean isStale() {
        List<Family> open = families.entrySet().stream()
                .filter(entry -> !accepted.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        return open.stream().allMatch(family -> family.keys.isEmpty())
                && open.stream().anyMatch(family -> family.more > 0);
    }

    List<Case> cases() {
        List<Case> cases = new ArrayList<>();
        families.forEach((shape, family) -> {
            StoredName example = family.keys.values().stream().findFirst().orElse(family.example);
            cases.add(new Case(shape, example.toString(), family.keys.size() + family.more));
        });
        cases.removeIf(each -> each.count() == 0);
        return cases;
    }
}
