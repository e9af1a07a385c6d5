package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.check.layout.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What stays of a repository whose entities move: its set of ids, and the index sets of each property. */
final class RepositoryIndexes {
    private RepositoryIndexes() {}

    static List<Commented<String>> keep(Unit unit, Key tag, List<Family> families, Mapping rules) {
        Map<String, List<Family>> byPattern = new TreeMap<>();
        for (Family family : families) {
            String name = Shapes.text(family.example());
            int end = name.indexOf(':', unit.name().length() + 1) + 1;
            boolean property = end > 0
                    && family.shape().contains(name.substring(unit.name().length(), end));
            if (rules.forward(family.example()) == null && (property || name.equals(unit.name()))) {
                String start = KeyPattern.escape(Shapes.bytes(property ? name.substring(0, end) : name));
                byPattern
                        .computeIfAbsent(property ? start + "<rest*>" : start, unused -> new ArrayList<>())
                        .add(family);
            }
        }
        return byPattern.entrySet().stream()
                .map(index -> Commented.of(
                        index.getKey(),
                        tag,
                        index.getValue(),
                        "Stays: " + unit.layout().reason()))
                .toList();
    }
}
