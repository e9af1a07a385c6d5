package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Shapes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The families that cannot be split, gathered by the operations that connect them. The largest group keeps the old tag.
 * Each other one gets one tag for all its keys, which at least takes it off the node.
 */
final class TiedGroups {
    private static final int MAX_GROUPS = 20;

    /** Stands for the keys that must keep the old tag: a library's, and those that no pattern can name. */
    private static final String ANCHOR = "";

    private final TagProfile profile;
    private final Map<String, Family> staying;
    private final Map<String, String> parents = new HashMap<>();

    /** @param staying the application's families that have no cut, by shape */
    TiedGroups(TagProfile profile, Map<String, Family> staying) {
        this.profile = profile;
        this.staying = staying;
        staying.keySet().stream().filter(shape -> !Shapes.isPattern(shape)).forEach(shape -> join(shape, ANCHOR));
    }

    /** Joins the keys of this use that the mapping leaves in the old tag. */
    void connect(Use use, Mapping mapping) {
        List<String> shapes = use.keys().stream()
                .filter(key -> mapping.forward(key) == null)
                .map(key -> profile.read(key).shape())
                .map(shape -> staying.containsKey(shape) ? shape : ANCHOR)
                .toList();
        shapes.forEach(shape -> join(shapes.get(0), shape));
    }

    void join(String one, String other) {
        String first = rootOf(one);
        String second = rootOf(other);
        if (!first.equals(second)) {
            parents.put(first, second);
        }
    }

    private String rootOf(String shape) {
        String root = shape;
        for (String next = parents.get(root); next != null; next = parents.get(root)) {
            root = next;
        }
        return root;
    }

    /** The groups that move, by the word for their new tag. Only those with a family that was held back are worth it. */
    Map<String, List<Family>> moving(Set<Family> heldBack) {
        Map<String, List<Family>> byRoot = staying.values().stream()
                .collect(Collectors.groupingBy(
                        family -> rootOf(family.shape()), LinkedHashMap::new, Collectors.toList()));
        Map<String, List<Family>> moving = new LinkedHashMap<>();
        byRoot.values().stream()
                .filter(group -> group.stream().anyMatch(heldBack::contains)
                        && Cuts.total(group).keys() > 0)
                .sorted(Comparator.comparingLong(group -> -Cuts.total(group).bytes()))
                .skip(1)
                .filter(group -> !rootOf(group.get(0).shape()).equals(rootOf(ANCHOR)))
                .limit(MAX_GROUPS)
                .forEach(group -> {
                    String word = wordOf(group.get(0));
                    moving.put(moving.containsKey(word) ? word + "-" + (moving.size() + 1) : word, group);
                });
        return moving;
    }

    private static String wordOf(Family family) {
        Matcher word = Pattern.compile("[A-Za-z]+").matcher(family.shape());
        return word.find(family.shape().indexOf(Shapes.TAG)) ? word.group() : "group";
    }

    /** One rule for each family, the narrowest first. */
    static List<Commented<Rule>> rules(
            Key tag, Key tagStem, Map<String, List<Family>> groups, Map<Family, String> reasons) {
        Map<Cut, Commented<Rule>> rules = new TreeMap<>(Cut.NARROWEST_FIRST);
        groups.forEach((word, families) -> families.forEach(family -> rules.put(
                new Cut(family.shape(), 0),
                Commented.of(
                        new Rule(
                                Shapes.pattern(family.shape(), tag),
                                Shapes.pattern(
                                        family.shape(),
                                        Shapes.joined(tagStem, ":all-") + word + "}",
                                        Shapes.firstIdIfAlone(family.shape()),
                                        "<rest>")),
                        tag,
                        List.of(family),
                        "Moves as one: it is "
                                + reasons.getOrDefault(family, "used with other keys of its new tag")))));
        return List.copyOf(rules.values());
    }
}
