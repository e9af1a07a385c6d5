package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.check.layout.Layout.Split;
import dev.retag.engine.check.layout.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** What a draft tells its reader of the libraries in a tag. */
record LibraryAdvice(Key tag, LibraryUnits units, LibraryRules rules) {
    private static final int MAX_NAMED = 5;

    /** For each library, what the application needs, as sentences. */
    List<String> advice() {
        String old = "{" + tag + "}";
        List<String> advice = new ArrayList<>();
        List<Unit> queues =
                units.of(Split.BY_QUEUE).filter(queue -> !units.stays(queue)).toList();
        if (!queues.isEmpty()) {
            Mapping mapping = Mapping.of(List.of(), Commented.items(rules.queueRules()));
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
        units.of(Split.UNTAGGED)
                .filter(unit -> !units.stays(unit) && !rules.relax())
                .forEach(unit -> advice.add(unit.layout().library()
                        + " needs only a new namespace, "
                        + rules.untagged(LibraryRules.escaped(unit.name())).replaceFirst(":$", "")
                        + ", from the cutover on. Behind retag proxy, draft with --relax instead: "
                        + unit.layout().reason()
                        + ", which it does across slots only if it sees that the names have no tag."));
        units.of(Split.BY_ENTITY)
                .filter(unit -> !units.stays(unit))
                .forEach(unit -> advice.add("The " + unit.layout().library()
                        + " repository " + unit.key()
                        + " needs retag proxy, since no keyspace gives each entity a tag. Its"
                        + " entities move and its index sets stay, because "
                        + unit.layout().reason() + "."));
        units.all().stream()
                .filter(units::stays)
                .limit(MAX_NAMED)
                .forEach(unit -> advice.add(unit + " stays as it is: " + units.reasonOf(unit) + "."));
        return advice;
    }

    private static String libraryNames(List<Unit> some) {
        return some.stream().map(unit -> unit.layout().library()).distinct().collect(Collectors.joining(" or "));
    }

    /** Why none of the libraries' keys moves, as sentences. */
    String obstacle() {
        Unit unit = units.all().stream()
                .max(Comparator.comparingLong(
                        each -> Cuts.total(units.familiesOf(each)).bytes()))
                .orElseThrow();
        boolean oneQueue = units.all().size() == 1 && unit.layout().split() == Split.BY_QUEUE;
        return "{" + tag + "} holds "
                + (oneQueue ? "one " + unit.layout().library() + " queue, " + unit.key() : "the keys of " + unit)
                + ", which cannot be split: " + units.reasonOf(unit)
                + ". Remove finished jobs, spread the work over several "
                + (unit.layout().split() == Split.BY_QUEUE ? "queues" : "queues or prefixes")
                + " with tags of their own, or move the tag to another cluster with --target-url.";
    }
}
