package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.FamilyTree;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Shapes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Changes a {@link TagSplit} until every operation works: it cuts families at another id, holds them back, or relaxes them. */
final class TieResolver {
    /** Keys under this share of a tag's keys, bytes and commands are kept together rather than made independent. */
    private static final double SMALL = 0.01;

    private final TagSplit split;
    private final TagProfile profile;
    private final Map<Family, Cut> cuts;
    private final Map<Family, String> pinned;
    private final Set<Family> independent;
    private final Set<Family> recut = new HashSet<>();

    TieResolver(TagSplit split) {
        this.split = split;
        this.profile = split.profile;
        this.cuts = split.cuts;
        this.pinned = split.pinned;
        this.independent = split.independent;
    }

    /** What an earlier job has made independent stays so, and gives up nothing more. */
    void resolve(boolean relax) {
        split.families.values().stream()
                .filter(family -> profile.wasMadeIndependent(family) && Shapes.isPattern(family.shape()))
                .forEach(independent::add);
        respectUses(relax);
        moveGroups();
    }

    /** Each round recuts, pins or relaxes at least one family, and each of those at most once, so this ends. */
    private void respectUses(boolean relax) {
        boolean changed = true;
        while (changed && !cuts.isEmpty()) {
            Mapping mapping = split.mapping();
            List<Use> broken = split.broken(mapping);
            changed = broken.stream().anyMatch(this::recut);
            if (!changed && split.ties != TagSplit.Ties.IGNORE) {
                int before = pinned.size() + independent.size();
                List<Use> held = broken.stream()
                        .filter(use -> !relax || split.cureOf(use, mapping).isEmpty() || isSmall(use))
                        .toList();
                held.forEach(use -> pin(mapping, use));
                if (pinned.size() + independent.size() == before) {
                    broken.forEach(use -> independent.addAll(relax ? split.cureOf(use, mapping) : List.of()));
                }
                changed = pinned.size() + independent.size() > before;
            }
        }
        Mapping mapping = split.mapping();
        int stillBroken = split.broken(mapping).size();
        for (Family family : List.copyOf(independent)) {
            independent.remove(family);
            if (split.broken(mapping).size() > stillBroken) {
                independent.add(family);
            }
        }
    }

    /** Whether holding this use's entities together would cost next to nothing. */
    private boolean isSmall(Use use) {
        Set<String> leads = use.keys().stream()
                .map(key -> cuts.get(split.familyOf(key)))
                .filter(Objects::nonNull)
                .map(Cut::lead)
                .collect(Collectors.toSet());
        KeyTally held = Cuts.total(cuts.keySet().stream()
                .filter(family ->
                        leads.contains(Objects.requireNonNull(cuts.get(family)).lead()))
                .toList());
        return held.bytes() < SMALL * profile.tally().bytes()
                && held.keys() < SMALL * profile.tally().keys()
                && use.calls() <= Math.max(1, SMALL * profile.commands());
    }

    /** Gives the smaller groups of tied families a tag each, unless that would break a use or a rule. */
    private void moveGroups() {
        if (pinned.isEmpty() || split.companions.arePresent()) {
            return;
        }
        Map<String, Family> staying = new LinkedHashMap<>(split.families);
        staying.values().removeIf(cuts::containsKey);
        TiedGroups tied = new TiedGroups(profile, staying);
        Mapping before = split.mapping();
        split.uses.forEach(use -> tied.connect(use, before));
        split.heldFor.forEach((sibling, family) -> tied.join(sibling.shape(), family.shape()));
        split.groups = tied.moving(pinned.keySet());
        Mapping after = split.mapping();
        boolean othersUnchanged = split.all.stream()
                .filter(family -> !split.isInGroup(family))
                .allMatch(family -> Objects.equals(before.forward(family.example()), after.forward(family.example())));
        if (!othersUnchanged
                || split.broken(after).size() > split.broken(before).size()) {
            split.groups = Map.of();
        }
    }

    /** If all the keys of a use carry one id, such as their customer's, cuts them at that id. */
    private boolean recut(Use use) {
        List<FamilyTree.Member> readings =
                use.keys().stream().map(profile::read).toList();
        Optional<String> shared = readings.get(0).ids().stream()
                .filter(id ->
                        readings.stream().allMatch(reading -> reading.ids().contains(id)))
                .findFirst();
        if (shared.isEmpty()) {
            return false;
        }
        boolean changed = false;
        for (FamilyTree.Member reading : readings) {
            Family family = split.families.get(reading.shape());
            Cut cut = cuts.get(family);
            if (family != null && cut != null && cut.shape().equals(family.shape()) && !recut.contains(family)) {
                int index = reading.ids().indexOf(shared.get());
                if (!reading.ids().get(cut.index()).equals(shared.get())
                        && !family.ids().get(index).isConstant()) {
                    changed |= recut(cut, Shapes.idPositions(cut.shape()).toArray()[index]);
                }
            }
        }
        return changed;
    }

    /** Families whose names start alike, as far as both ids, share a rule, so they are recut together. */
    private boolean recut(Cut old, int at) {
        if (!new Cut(old.shape(), at).isExpressible()) {
            return false;
        }
        String start = old.shape().substring(0, Math.max(old.at(), at) + 1);
        cuts.replaceAll(
                (family, cut) -> cut.shape().startsWith(start) && recut.add(family) ? new Cut(cut.shape(), at) : cut);
        return true;
    }

    private void pin(Mapping mapping, Use use) {
        for (Key key : use.keys()) {
            Family family = split.familyOf(key);
            if (family == null || mapping.forward(key) == null) {
                continue;
            }
            Cut cut = cuts.remove(family);
            pinned.putIfAbsent(family, use.reason());
            if (split.ties == TagSplit.Ties.HOLD_ENTITIES && cut != null) {
                Map.copyOf(cuts).forEach((sibling, theirs) -> {
                    if (theirs.lead().equals(cut.lead())) {
                        cuts.remove(sibling);
                        pinned.put(sibling, "of one entity with " + family.display(profile.tag()));
                        split.heldFor.put(sibling, family);
                    }
                });
            }
        }
    }
}
