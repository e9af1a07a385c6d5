package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.check.layout.Layout.Split;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.layout.Unit;
import dev.retag.engine.plan.Blocker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of a tag's draft that covers the keys of recognised libraries, which decide what may be split. */
final class LibrarySplit {
    private static final String REST = "<rest*>";
    private static final int MAX_NAMED = 5;

    private final Key tag;
    private final Libraries libraries;
    private final List<Family> all;
    private final boolean relax;
    private final Map<String, Unit> units = new TreeMap<>();
    private final Map<String, List<Family>> families = new HashMap<>();

    /** Why each unit that stays does so. */
    private final Map<String, String> staying = new HashMap<>();

    /** For a queue that must share its tag, another of its group, and so on up to the one that names the tag. */
    private final Map<String, String> joined = new HashMap<>();

    LibrarySplit(Key tag, Libraries libraries, List<Family> all, List<Use> uses, boolean relax) {
        this.relax = relax;
        this.tag = tag;
        this.libraries = libraries;
        this.all = all;
        libraries.units().stream()
                .filter(unit -> unit.layout().split().ownsKeys())
                .forEach(unit -> units.put(unit.name(), unit));
        all.forEach(family -> libraries
                .ownerOf(family.example())
                .ifPresent(unit -> families.computeIfAbsent(unit.name(), unused -> new ArrayList<>())
                        .add(family)));
        libraries.flows().forEach(flow -> join(flow.parent(), flow.child()));
        uses.forEach(this::respect);
        for (Unit unit : units.values()) {
            if (unit.layout().split() == Split.NEVER) {
                staying.put(unit.name(), unit.layout().reason());
            }
        }
        of(Split.BY_ENTITY)
                .filter(unit -> !stays(unit) && !relax)
                .findFirst()
                .ifPresent(repository -> of(Split.UNTAGGED)
                        .forEach(unit -> staying.putIfAbsent(
                                unit.name(),
                                repository.layout().library()
                                        + " needs the proxy, and behind it these keys must share a slot: "
                                        + unit.layout().reason())));
        List<Unit> queues = of(Split.BY_QUEUE).toList();
        Map<String, String> held = new HashMap<>();
        queues.stream().filter(this::stays).forEach(queue -> held.put(groupOf(queue.name()), reasonOf(queue)));
        boolean one =
                queues.stream().map(queue -> groupOf(queue.name())).distinct().count() == 1;
        for (Unit queue : queues) {
            String reason = held.get(groupOf(queue.name()));
            if (reason != null || one) {
                staying.put(
                        queue.name(),
                        reason != null
                                ? reason
                                : queues.size() == 1
                                        ? queue.layout().reason()
                                        : "flows or traffic connect all the queues");
            }
        }
    }

    private void respect(Use use) {
        List<Optional<Unit>> owners =
                use.keys().stream().map(libraries::ownerOf).toList();
        List<Unit> touched = owners.stream().flatMap(Optional::stream).toList();
        boolean among = touched.size() == owners.size();
        if (among && touched.stream().allMatch(unit -> unit.layout().split() == Split.BY_QUEUE)) {
            touched.forEach(queue -> join(touched.get(0), queue));
        } else if (!among
                || touched.stream().map(Unit::name).distinct().count() > 1
                || partsEntities(touched.get(0), use)) {
            touched.forEach(unit -> staying.putIfAbsent(unit.name(), "it is " + use.reason()));
        }
    }

    private boolean partsEntities(Unit unit, Use use) {
        return unit.layout().split() == Split.BY_ENTITY && use.isBrokenBy(Mapping.of(List.of(), entityRules(unit)));
    }

    private void join(Unit one, Unit other) {
        units.putIfAbsent(one.name(), one);
        units.putIfAbsent(other.name(), other);
        List<String> groups = Stream.of(one, other)
                .map(unit -> groupOf(unit.name()))
                .distinct()
                .sorted()
                .toList();
        if (groups.size() == 2) {
            joined.put(groups.get(1), groups.get(0));
        }
    }

    private String groupOf(String queue) {
        String group = queue;
        for (String next = joined.get(group); next != null; next = joined.get(group)) {
            group = next;
        }
        return group;
    }

    private boolean isAlone(Unit queue) {
        return !joined.containsKey(queue.name()) && !joined.containsValue(queue.name());
    }

    private Stream<Unit> of(Split split) {
        return units.values().stream().filter(unit -> unit.layout().split() == split);
    }

    private boolean stays(Unit unit) {
        return staying.containsKey(unit.name());
    }

    private String reasonOf(Unit unit) {
        return staying.getOrDefault(unit.name(), "");
    }

    boolean isEmpty() {
        return units.isEmpty();
    }

    /** A queue that has never had a job shows too little to be recognised, but stands beside those that do. */
    boolean owns(Family family) {
        String name = Shapes.text(family.example());
        return libraries.ownerOf(family.example()).isPresent()
                || (name.matches("(?s).*:(meta|id|events|stalled-check)")
                        && of(Split.BY_QUEUE)
                                .anyMatch(queue -> parentOf(queue.name()).equals(parentOf(parentOf(name + ":")))));
    }

    /** The name without its last word: {@code {bull}:} for {@code {bull}:mail:}. */
    private static String parentOf(String name) {
        return name.substring(0, name.lastIndexOf(':', name.length() - 2) + 1);
    }

    /** Whether these keys get names that their library makes by itself, once it is given the new prefix. */
    boolean followsItsPrefix(Key key) {
        return libraries
                .ownerOf(key)
                .filter(unit -> !stays(unit) && unit.layout().split() != Split.BY_ENTITY)
                .isPresent();
    }

    boolean movesOnlyQueues() {
        return units.values().stream()
                .allMatch(unit -> stays(unit) || unit.layout().split() == Split.BY_QUEUE);
    }

    /** Whether the values of keys that move are known to hold key names. */
    boolean storesNames() {
        return libraries.flows().stream().anyMatch(flow -> !stays(flow.child()))
                || of(Split.UNTAGGED)
                        .filter(unit -> !stays(unit))
                        .flatMap(unit -> familiesOf(unit).stream())
                        .anyMatch(family -> family.shape().endsWith(":idx"));
    }

    private List<Family> familiesOf(Unit unit) {
        return families.getOrDefault(unit.name(), List.of());
    }

    List<Commented<Rule>> rules() {
        List<Commented<Rule>> rules = new ArrayList<>(queueRules());
        for (Unit unit : of(Split.UNTAGGED).filter(each -> !stays(each)).toList()) {
            for (String pattern : patternsOf(unit)) {
                Rule rule = new Rule(pattern, untagged(pattern).replace(REST, "<rest>"));
                rules.add(commented(rule, unit.toString()));
            }
        }
        of(Split.BY_ENTITY)
                .filter(unit -> !stays(unit))
                .forEach(unit -> entityRules(unit).forEach(rule -> rules.add(commented(rule, unit.toString()))));
        return rules;
    }

    /** A queue with a rule of its own is not listed again under the general one. */
    private Commented<Rule> commented(Rule rule, String remark) {
        Mapping alone = Mapping.of(List.of(), List.of(rule));
        List<Family> members = all.stream()
                .filter(family -> owns(family) && alone.forward(family.example()) != null)
                .filter(family -> !rule.from().contains("<queue>")
                        || libraries
                                .ownerOf(family.example())
                                .map(this::isAlone)
                                .orElse(true))
                .toList();
        return Commented.of(rule, tag, members, remark);
    }

    private String untagged(String pattern) {
        return retagged(pattern, KeyPattern.escape(tag.bytes()));
    }

    private String retagged(String pattern, String newTag) {
        return pattern.replaceFirst(Pattern.quote(Shapes.braced(tag)), Matcher.quoteReplacement(newTag));
    }

    private List<Rule> entityRules(Unit unit) {
        return Stream.of(":<id>", ":<id>:idx", ":<id>:phantom")
                .map(suffix -> escaped(unit.name()) + suffix)
                .map(from -> new Rule(from, retagged(from, Shapes.joined(tag, ":") + "<id>}")))
                .toList();
    }

    /** One rule for all the queues under a prefix, which covers later ones too, unless other keys stand there. */
    private List<Commented<Rule>> queueRules() {
        List<Unit> queues = of(Split.BY_QUEUE).filter(queue -> !stays(queue)).toList();
        Map<String, Commented<Rule>> byStart = new TreeMap<>(Comparator.reverseOrder());
        Map<String, Boolean> general = new HashMap<>();
        for (Unit queue : queues) {
            String group = groupOf(queue.name());
            String parent = parentOf(queue.name());
            boolean alone = isAlone(queue);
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
        String newStart = retagged(start, Shapes.joined(tag, ":") + label + "}");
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
                && units.keySet().stream().noneMatch(parent::startsWith)
                && under(parent)
                        .allMatch(family -> owns(family)
                                && libraries
                                        .ownerOf(family.example())
                                        .map(unit -> unit.layout().split() == Split.BY_QUEUE)
                                        .orElse(true));
    }

    private Stream<Family> under(String start) {
        return all.stream().filter(family -> Shapes.text(family.example()).startsWith(start));
    }

    /** One pattern for the unit if all under its name is the library's, else one for each kind of its keys. */
    private List<String> patternsOf(Unit unit) {
        boolean whole = unit.name().endsWith(":") && under(unit.name()).allMatch(familiesOf(unit)::contains);
        return whole
                ? List.of(escaped(unit.name()) + REST)
                : List.copyOf(unit.patterns().keySet());
    }

    /** The units that stay, and the indexes of repositories. A pattern is listed if it has keys, or a rule reaches it. */
    List<Commented<String>> keep(Mapping otherRules, List<Family> moving) {
        List<Commented<String>> keep = new ArrayList<>();
        for (Unit unit : units.values()) {
            if (!stays(unit)) {
                keep.addAll(
                        unit.layout().split() == Split.BY_ENTITY
                                ? RepositoryIndexes.keep(unit, tag, familiesOf(unit), otherRules)
                                : List.of());
                continue;
            }
            for (String pattern : patternsOf(unit)) {
                Mapping kept = Mapping.of(List.of(pattern), List.of());
                List<Family> members = familiesOf(unit).stream()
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
                                    "Stays: " + reasonOf(unit))));
                } else if (!members.isEmpty()
                        || otherRules.forward(unit.patterns().getOrDefault(pattern, unit.seen())) != null) {
                    keep.add(Commented.of(pattern, tag, members, "Stays: " + reasonOf(unit)));
                }
            }
        }
        return keep;
    }

    /** The patterns under which a library that loses its tag also works behind the proxy. None unless asked for. */
    List<Commented<String>> independent() {
        return of(Split.UNTAGGED)
                .filter(unit -> relax && !stays(unit))
                .flatMap(unit -> patternsOf(unit).stream()
                        .map(pattern -> new Commented<>(
                                pattern, List.of(unit.layout().reason() + ".", Blocker.givenUp(List.of("RENAME"))))))
                .toList();
    }

    /** For each library, what the application needs, as sentences. */
    List<String> advice() {
        String old = "{" + tag + "}";
        List<String> advice = new ArrayList<>();
        List<Unit> queues = of(Split.BY_QUEUE).filter(queue -> !stays(queue)).toList();
        if (!queues.isEmpty()) {
            Mapping mapping = Mapping.of(List.of(), Commented.items(queueRules()));
            String tags = queues.stream()
                    .limit(MAX_NAMED)
                    .map(queue -> "{"
                            + Objects.requireNonNull(mapping.forward(queue.key()))
                                    .tag() + "} for " + queue.key())
                    .collect(Collectors.joining(", "));
            advice.add(libraryNames(queues) + " needs only a new prefix for each queue, with the same queue names. In"
                    + " place of " + old + ", write " + tags + (queues.size() > MAX_NAMED ? ", and so on" : "")
                    + ". Restart workers and producers with it at the cutover, or leave them unchanged behind retag"
                    + " proxy.");
        }
        of(Split.UNTAGGED)
                .filter(unit -> !stays(unit) && !relax)
                .forEach(unit -> advice.add(unit.layout().library()
                        + " needs only a new namespace, "
                        + untagged(escaped(unit.name())).replaceFirst(":$", "")
                        + ", from the cutover on. Behind retag proxy, draft with --relax instead: "
                        + unit.layout().reason()
                        + ", which it does across slots only if it sees that the names have no tag."));
        of(Split.BY_ENTITY)
                .filter(unit -> !stays(unit))
                .forEach(unit -> advice.add("The " + unit.layout().library()
                        + " repository " + unit.key()
                        + " needs retag proxy, since no keyspace gives each entity a tag. Its"
                        + " entities move and its index sets stay, because "
                        + unit.layout().reason() + "."));
        units.values().stream()
                .filter(this::stays)
                .limit(MAX_NAMED)
                .forEach(unit -> advice.add(unit + " stays as it is: " + reasonOf(unit) + "."));
        return advice;
    }

    private static String libraryNames(List<Unit> some) {
        return some.stream().map(unit -> unit.layout().library()).distinct().collect(Collectors.joining(" or "));
    }

    /** Why none of the libraries' keys moves, as sentences. */
    String obstacle() {
        Unit unit = units.values().stream()
                .max(Comparator.comparingLong(
                        each -> Cuts.total(familiesOf(each)).bytes()))
                .orElseThrow();
        boolean oneQueue = units.size() == 1 && unit.layout().split() == Split.BY_QUEUE;
        return "{" + tag + "} holds "
                + (oneQueue ? "one " + unit.layout().library() + " queue, " + unit.key() : "the keys of " + unit)
                + ", which cannot be split: " + reasonOf(unit) + ". Remove finished jobs, spread the work over several "
                + (unit.layout().split() == Split.BY_QUEUE ? "queues" : "queues or prefixes")
                + " with tags of their own, or move the tag to another cluster with --target-url.";
    }

    private static String escaped(String name) {
        return KeyPattern.escape(Shapes.bytes(name));
    }
}
