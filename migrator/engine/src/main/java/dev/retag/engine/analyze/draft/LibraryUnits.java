package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.check.layout.Layout.Split;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.layout.Unit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which queues and objects of the recognised libraries in a tag may move, and which queues must share a new tag. */
final class LibraryUnits {
    private final Key tag;
    private final Libraries libraries;

    private final Map<String, Unit> units = new TreeMap<>();
    private final Map<String, List<Family>> families = new HashMap<>();

    /** Why each unit that stays does so. */
    private final Map<String, String> staying = new HashMap<>();

    /** For a queue that must share its tag, another of its group, and so on up to the one that names the tag. */
    private final Map<String, String> joined = new HashMap<>();

    LibraryUnits(Key tag, Libraries libraries, List<Family> all, List<Use> uses, boolean relax) {

        this.tag = tag;
        this.libraries = libraries;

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

    Collection<Unit> all() {
        return units.values();
    }

    Optional<Unit> ownerOf(Key key) {
        return libraries.ownerOf(key);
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
        return unit.layout().split() == Split.BY_ENTITY
                && use.isBrokenBy(Mapping.of(List.of(), LibraryRules.entityRules(tag, tag, unit)));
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

    String groupOf(String queue) {
        String group = queue;
        for (String next = joined.get(group); next != null; next = joined.get(group)) {
            group = next;
        }
        return group;
    }

    boolean isAlone(Unit queue) {
        return !joined.containsKey(queue.name()) && !joined.containsValue(queue.name());
    }

    Stream<Unit> of(Split split) {
        return units.values().stream().filter(unit -> unit.layout().split() == split);
    }

    boolean stays(Unit unit) {
        return staying.containsKey(unit.name());
    }

    String reasonOf(Unit unit) {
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
    static String parentOf(String name) {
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

    List<Family> familiesOf(Unit unit) {
        return families.getOrDefault(unit.name(), List.of());
    }
}
