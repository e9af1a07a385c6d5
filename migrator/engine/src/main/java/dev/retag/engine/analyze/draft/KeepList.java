package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code keep} patterns of one tag: one for each family that stays. */
record KeepList(Key tag, Companions companions, List<Family> moving) {
    /**
     * A family with a placeholder is listed only if it must be, since its pattern could also catch keys that should
     * move.
     *
     * @param pinned why traffic holds some of them back; those and any that a rule would move come first
     */
    List<Commented<String>> of(List<Family> staying, Map<Family, String> pinned, Mapping rules) {
        List<Family> listed = staying.stream()
                .filter(family -> pinned.containsKey(family)
                        || rules.forward(family.example()) != null
                        || (family.ids().isEmpty() && family.shape().indexOf(Shapes.REST) < 0))
                .filter(family -> Shapes.isPattern(family.shape()))
                .sorted(Comparator.comparing(
                        family -> !pinned.containsKey(family) && rules.forward(family.example()) == null))
                .toList();
        Map<String, List<Family>> byShape = new LinkedHashMap<>();
        listed.forEach(family -> byShape.computeIfAbsent(shapeOf(family), unused -> new ArrayList<>())
                .add(family));
        List<Commented<String>> keep = new ArrayList<>();
        byShape.forEach((shape, members) -> {
            String pattern = Shapes.pattern(shape, tag);
            Family first = members.get(0);
            keep.add(Commented.of(
                    pattern,
                    tag,
                    members,
                    pinned.containsKey(first)
                            ? "Stays: it is " + pinned.get(first)
                            : "Stays: it has no id to split by"));
            companions.keepsFor(pattern, first.example(), rules).stream()
                    .filter(this::catchesNoneThatMoves)
                    .forEach(more -> keep.add(new Commented<>(more, List.of())));
        });
        return keep;
    }

    private boolean catchesNoneThatMoves(String pattern) {
        Mapping kept = Mapping.of(List.of(pattern), List.of());
        return moving.stream().noneMatch(family -> kept.ruleOf(family.example()) == Mapping.KEPT);
    }

    private String shapeOf(Family family) {
        return family.shape().substring(companions.prefixLength(family.shape()));
    }
}
