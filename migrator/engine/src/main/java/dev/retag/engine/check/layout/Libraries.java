package dev.retag.engine.check.layout;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.redis.split.Relaxations;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The libraries that were recognised among some keys, and whether a plan parts what they use together. */
public final class Libraries {
    public static final Libraries NONE = new Libraries(Map.of(), List.of(), List.of());

    private static final int LONGEST_UNIT = 512;

    /** A parent job's list names a child job. Finishing the child changes both queues in one script. */
    public record Flow(Unit parent, Unit child, Key list, Key job) {}

    private final Map<String, Unit> units;
    private final List<Flow> flows;

    /** By shape, the units that stand for more of their kind than were looked at. */
    private final Map<String, Unit> standIns = new HashMap<>();

    Libraries(Map<String, Unit> units, List<Unit> standIns, List<Flow> flows) {
        this.units = units;
        this.flows = flows;
        standIns.forEach(unit -> this.standIns.put(shapeOf(unit.name()), unit));
    }

    /** The name with a # for each word that holds a digit. */
    static String shapeOf(String name) {
        StringBuilder shape = new StringBuilder(name.length());
        int word = 0;
        boolean digits = false;
        for (int at = 0; at <= name.length(); at++) {
            char c = at < name.length() ? name.charAt(at) : ':';
            if (c != ':' && c != '{' && c != '}') {
                digits |= c >= '0' && c <= '9';
                continue;
            }
            (digits ? shape.append('#') : shape.append(name, word, at)).append(c);
            word = at + 1;
            digits = false;
        }
        return shape.toString();
    }

    public List<Unit> units() {
        return List.copyOf(units.values());
    }

    public List<Flow> flows() {
        return flows;
    }

    /** The unit with the longest name whose key this is. An object with companions is the application's own. */
    public Optional<Unit> ownerOf(Key key) {
        String name = Unit.text(key);
        for (int end = Math.min(name.length(), LONGEST_UNIT); end > 0 && !units.isEmpty(); end--) {
            String prefix = name.substring(0, end);
            String rest = name.substring(end);
            Unit unit = units.get(prefix);
            Unit alike = unit != null || standIns.isEmpty() ? unit : standIns.get(shapeOf(prefix));
            if (alike != null
                    && alike.layout().split().ownsKeys()
                    && alike.layout().free.stream().noneMatch(template -> template.fits(rest))
                    && alike.layout().owned.stream().anyMatch(template -> template.fits(rest))) {
                return Optional.of(unit != null ? unit : new Unit(alike.layout(), prefix, key));
            }
        }
        return Optional.empty();
    }

    /** Two keys of the unit that will not share a slot, or none. */
    public static List<Key> parted(Unit unit, Mapping mapping, boolean separate) {
        return parted(unit.usedTogether(), mapping, separate);
    }

    /** Whether the library goes on working although its keys part, because it sees that they have no tag. */
    private static boolean worksUntagged(Unit unit, Mapping mapping) {
        Layout.Split split = unit.layout().split();
        return (split == Layout.Split.UNTAGGED || split == Layout.Split.BY_ENTITY)
                && loseTheirTag(unit.usedTogether(), mapping);
    }

    /** Whether a proxy runs the library's commands across tags: its keys only need to be independent for that. */
    private static boolean worksRelaxed(Unit unit, Relaxations relaxations) {
        return unit.layout().split() == Layout.Split.UNTAGGED
                && unit.usedTogether().stream().allMatch(relaxations::isIndependent);
    }

    /** The same for what {@link #needingNewNames} gave, which holds two sessions and not their expiry keys. */
    public static boolean worksRelaxed(Sighting parted, Relaxations relaxations) {
        return parted.command().equals(Layouts.SPRING_SESSION)
                && parted.keys().stream()
                        .flatMap(key -> Stream.of(
                                key, Unit.key(Unit.text(key).replaceFirst("sessions:(?=[^:]*$)", "sessions:expires:"))))
                        .allMatch(relaxations::isIndependent);
    }

    public static boolean loseTheirTag(List<Key> names, Mapping mapping) {
        return names.stream().map(mapping::forward).allMatch(renamed -> renamed != null && renamed.tag() == null);
    }

    /** The units that work only if their library is given the new names, which behind a proxy it is not. */
    public List<Sighting> needingNewNames(Mapping mapping, boolean separate) {
        return units.values().stream()
                .filter(unit -> worksUntagged(unit, mapping))
                .map(unit -> new Sighting(
                        FindingCode.FRAMEWORK.toString(),
                        unit.layout().library(),
                        parted(unit, mapping, separate),
                        unit.layout().reason()))
                .filter(sighting -> !sighting.keys().isEmpty())
                .toList();
    }

    private static List<Key> parted(List<Key> names, Mapping mapping, boolean separate) {
        Sighting apart = Sighting.crossSlot(mapping, separate, "", names, "");
        return apart == null ? List.of() : apart.keys().subList(0, 2);
    }

    public Optional<Finding> finding(Plan plan, boolean separate, boolean behindProxies) {
        Mapping mapping = plan.mapping();
        Map<String, Case> cases = new LinkedHashMap<>();
        for (Unit unit : units.values()) {
            String name = unit.layout().library() + " "
                    + (unit.layout().equals(Layouts.REDISSON_LOCKS) ? "locks" : KeyShape.of(unit.key(), mapping));
            if (!worksUntagged(unit, mapping) && !(behindProxies && worksRelaxed(unit, plan.relaxations()))) {
                note(cases, name, unit.layout().reason(), parted(unit, mapping, separate), mapping);
            }
        }
        for (Flow flow : flows) {
            note(
                    cases,
                    "BullMQ flow " + flow.parent.key() + " " + flow.child.key(),
                    "A BullMQ flow uses a parent and its child in one script",
                    flow.parent.equals(flow.child)
                            ? List.of()
                            : parted(List.of(flow.list, flow.job), mapping, separate),
                    mapping);
        }
        return FindingCode.FRAMEWORK.found(
                plan,
                "The plan parts keys that a library uses together. After the cutover, its commands fail with CROSSSLOT"
                        + " or miss their data.",
                "Give all of these keys one new tag, or list them under \"keep\". retag analyze --suggest drafts rules"
                        + " that fit the library.",
                cases.values());
    }

    private static void note(Map<String, Case> cases, String name, String reason, List<Key> parted, Mapping mapping) {
        if (!parted.isEmpty()) {
            String example = reason + ", but " + fate(parted.get(0), mapping) + " and " + fate(parted.get(1), mapping);
            cases.merge(
                    name,
                    new Case(name, example, 1),
                    (first, next) -> new Case(name, first.example(), first.count() + 1));
        }
    }

    private static String fate(Key old, Mapping mapping) {
        Key renamed = mapping.forward(old);
        return old + (renamed == null ? " stays" : " becomes " + renamed);
    }
}
