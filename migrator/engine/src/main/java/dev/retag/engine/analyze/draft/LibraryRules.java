package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.check.layout.Layout.Split;
import dev.retag.engine.check.layout.Unit;
import dev.retag.engine.plan.Blocker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The entries of a draft that cover the keys of recognised libraries.
 *
 * @param stem what the new tags start with
 * @param all the tag's families, the application's own included
 */
record LibraryRules(Key tag, Key stem, LibraryUnits units, List<Family> all, boolean relax) {
    private static final String REST = "<rest*>";

    List<Commented<Rule>> rules() {
        List<Commented<Rule>> rules = new ArrayList<>(queueRules());
        for (Unit unit :
                units.of(Split.UNTAGGED).filter(each -> !units.stays(each)).toList()) {
            for (String pattern : patternsOf(unit)) {
                Rule rule = new Rule(pattern, untagged(pattern).replace(REST, "<rest>"));
                rules.add(commented(rule, unit.toString()));
            }
        }
        units.of(Split.BY_ENTITY)
                .filter(unit -> !units.stays(unit))
                .forEach(unit ->
                        entityRules(tag, stem, unit).forEach(rule -> rules.add(commented(rule, unit.toString()))));
        return rules;
    }

    /** A queue with a rule of its own is not listed again under the general one. */
    private Commented<Rule> commented(Rule rule, String remark) {
        Mapping alone = Mapping.of(List.of(), List.of(rule));
        List<Family> members = all.stream()
                .filter(family -> units.owns(family) && alone.forward(family.example()) != null)
                .filter(family -> !rule.from().contains("<queue>")
                        || units.ownerOf(family.example()).map(units::isAlone).orElse(true))
                .toList();
        return Commented.of(rule, tag, members, remark);
    }

    String untagged(String pattern) {
        return retagged(tag, pattern, KeyPattern.escape(tag.bytes()));
    }

    private static String retagged(Key tag, String pattern, String newTag) {
        return pattern.replaceFirst(Pattern.quote(Shapes.braced(tag)), Matcher.quoteReplacement(newTag));
    }

    static List<Rule> entityRules(Key tag, Key stem, Unit unit) {
        return Stream.of(":<id>", ":<id>:idx", ":<id>:phantom")
                .map(suffix -> escaped(unit.name()) + suffix)
                .map(from -> new Rule(from, retagged(tag, from, Shapes.joined(stem, ":") + "<id>}")))
                .toList();
    }

    /** One rule for all the queues under a prefix, which covers later ones too, unless other keys stand there. */
    List<Commented<Rule>> queueRules() {
        List<Unit> queues =
                units.of(Split.BY_QUEUE).filter(queue -> !units.stays(queue)).toList();
        Map<String, Commented<Rule>> byStart = new TreeMap<>(Comparator.reverseOrder());
        Map<String, Boolean> general = new HashMap<>();
        for (Unit queue : queues) {
            String group = units.groupOf(queue.name());
            String parent = LibraryUnits.parentOf(queue.name());
            boolean alone = units.isAlone(queue);
            if (alone && general.computeIfAbsent(parent, this::holdsOnlyQueues)) {
                byStart.computeIfAbsent(
                        parent,
                        unused -> queueRule(
                                escaped(parent) + "<queue>:",
                                "<queue>",
                                queue.layout().library() + ": one tag for each queue"));
            } else {
                byStart.put(
                        queue.name(),
                        queueRule(
                                escaped(queue.name()),
                                labelOf(group),
                                queue
                                        + (alone
                                                ? ""
                                                : ", which shares its tag with the queues that flows connect it to")));
            }
        }
        return List.copyOf(byStart.values());
    }

    private Commented<Rule> queueRule(String start, String label, String remark) {
        String newStart = retagged(tag, start, Shapes.joined(stem, ":") + label + "}");
        return commented(new Rule(start + REST, newStart + "<rest>"), remark);
    }

    private String labelOf(String queue) {
        String label = queue.replace("{" + Shapes.text(tag) + "}", "")
                .replaceAll("[{}]", "")
                .replaceAll(":+", ":")
                .replaceAll("^[:/.|_#-]+|:$", "");
        return escaped(label.isEmpty() ? "queue" : label);
    }

    private boolean holdsOnlyQueues(String parent) {
        return Key.of(Shapes.bytes(parent)).tag() != null
                && units.all().stream().map(Unit::name).noneMatch(parent::startsWith)
                && under(parent)
                        .allMatch(family -> units.owns(family)
                                && units.ownerOf(family.example())
                                        .map(unit -> unit.layout().split() == Split.BY_QUEUE)
                                        .orElse(true));
    }

    private Stream<Family> under(String start) {
        return all.stream().filter(family -> Shapes.text(family.example()).startsWith(start));
    }

    /** One pattern for the unit if all under its name is the library's, else one for each kind of its keys. */
    private List<String> patternsOf(Unit unit) {
        boolean whole = unit.name().endsWith(":") && under(unit.name()).allMatch(units.familiesOf(unit)::contains);
        return whole
                ? List.of(escaped(unit.name()) + REST)
                : List.copyOf(unit.patterns().keySet());
    }

    /** The units that stay, and the indexes of repositories. A pattern is listed if it has keys, or a rule reaches it. */
    List<Commented<String>> keep(Mapping otherRules, List<Family> moving) {
        List<Commented<String>> keep = new ArrayList<>();
        for (Unit unit : units.all()) {
            if (!units.stays(unit)) {
                keep.addAll(
                        unit.layout().split() == Split.BY_ENTITY
                                ? RepositoryIndexes.keep(unit, tag, units.familiesOf(unit), otherRules)
                                : List.of());
                continue;
            }
            for (String pattern : patternsOf(unit)) {
                Mapping kept = Mapping.of(List.of(pattern), List.of());
                List<Family> members = units.familiesOf(unit).stream()
                        .filter(family -> kept.ruleOf(family.example()) == Mapping.KEPT)
                        .toList();
                if (moving.stream().anyMatch(family -> kept.ruleOf(family.example()) == Mapping.KEPT)) {
                    // The pattern is too wide, since keys that move stand beside the library's.
                    members.stream()
                            .filter(family -> Shapes.isPattern(family.shape()))
                            .forEach(family -> keep.add(Commented.of(
                                    Shapes.pattern(family.shape(), tag),
                                    tag,
                                    List.of(family),
                                    "Stays: " + units.reasonOf(unit))));
                } else if (!members.isEmpty()
                        || otherRules.forward(unit.patterns().getOrDefault(pattern, unit.seen())) != null) {
                    keep.add(Commented.of(pattern, tag, members, "Stays: " + units.reasonOf(unit)));
                }
            }
        }
        return keep;
    }

    /** The patterns under which a library that loses its tag also works behind the proxy. None unless asked for. */
    List<Commented<String>> independent() {
        return units.of(Split.UNTAGGED)
                .filter(unit -> relax && !units.stays(unit))
                .flatMap(unit -> patternsOf(unit).stream()
                        .map(pattern -> new Commented<>(
                                pattern, List.of(unit.layout().reason() + ".", Blocker.givenUp(List.of("RENAME"))))))
                .toList();
    }

    static String escaped(String name) {
        return KeyPattern.escape(Shapes.bytes(name));
    }
}
