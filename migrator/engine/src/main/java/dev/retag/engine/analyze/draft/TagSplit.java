package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How one tag is split: which families move, by which id, and which stay.
 *
 * <p>Keys with the same id get the same new tag, whatever their family. Names cannot tell whether {@code cart:7} and
 * {@code user:7} are one entity, and sharing a slot is harmless if they are not.
 */
final class TagSplit {
    private final TagProfile profile;
    private final List<Family> all;
    private final LibrarySplit libraries;
    private final Companions companions;

    /** The application's own, which no library accounts for. */
    private final List<Family> families;

    private final Map<String, Family> byShape = new HashMap<>();
    private final Map<Family, Cut> cuts;
    private final Map<Family, String> pinned = new LinkedHashMap<>();
    private final Set<Family> recut = new HashSet<>();
    private final boolean wholeEntities;

    private TagSplit(TagProfile profile, int mostRules, boolean wholeEntities) {
        this.profile = profile;
        this.wholeEntities = wholeEntities;
        this.all = profile.families();
        this.libraries = new LibrarySplit(profile.tag(), profile.libraries(), all, profile.uses());
        this.companions = new Companions(profile.libraries(), all);
        this.families = all.stream().filter(family -> !libraries.owns(family)).toList();
        this.cuts = Cuts.choose(families, libraries.isEmpty());
        families.forEach(family -> byShape.put(family.shape(), family));
        while (!cuts.isEmpty() && Stems.of(cuts, companions).size() * companions.factor() > mostRules) {
            String smallest = List.copyOf(cuts.values()).get(cuts.size() - 1).lead();
            cuts.values().removeIf(cut -> cut.lead().equals(smallest));
        }
        respectTraffic();
    }

    /** Where traffic ties down so many entities that little would move, only the families that it ties stay. */
    static TagSplit of(TagProfile profile, int mostRules) {
        TagSplit whole = new TagSplit(profile, mostRules, true);
        if (whole.pinned.isEmpty()
                || whole.moving().bytes() * 4 > profile.tally().bytes()) {
            return whole;
        }
        TagSplit partial = new TagSplit(profile, mostRules, false);
        return partial.moving().bytes() > whole.moving().bytes() * 2 ? partial : whole;
    }

    /** Each round recuts or pins at least one family, each at most once, so this ends. */
    private void respectTraffic() {
        boolean changed = true;
        while (changed && !cuts.isEmpty()) {
            Mapping mapping = mapping();
            List<TagProfile.Use> broken = profile.uses().stream()
                    .filter(use -> use.isBrokenBy(mapping))
                    .toList();
            changed = broken.stream().anyMatch(this::recut);
            if (!changed) {
                int before = pinned.size();
                broken.forEach(use -> pin(mapping, use));
                changed = pinned.size() > before;
            }
        }
    }

    /** If all the keys of a use carry one id, such as their customer's, cuts them at that id. */
    private boolean recut(TagProfile.Use use) {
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
            Family family = byShape.get(reading.shape());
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

    private void pin(Mapping mapping, TagProfile.Use use) {
        for (Key key : use.keys()) {
            Family family = byShape.get(profile.read(key).shape());
            if (family == null || mapping.forward(key) == null) {
                continue;
            }
            Cut cut = cuts.remove(family);
            pinned.putIfAbsent(family, use.reason());
            if (wholeEntities && cut != null) {
                Map.copyOf(cuts).forEach((sibling, theirs) -> {
                    if (theirs.lead().equals(cut.lead())) {
                        cuts.remove(sibling);
                        pinned.put(sibling, "it belongs with " + display(family));
                    }
                });
            }
        }
    }

    private Mapping mapping() {
        return Mapping.of(Commented.items(keep()), Commented.items(rules(false)));
    }

    /** @param fold whether a tag with one kind of entity gets the shorter form of {@link Cut#folded}
     */
    List<Commented<Rule>> rules(boolean fold) {
        Map<Cut, List<Family>> stems = Stems.of(cuts, companions);
        boolean folded = fold
                && cuts.values().stream().map(Cut::lead).distinct().count() == 1
                && cuts.values().stream().allMatch(Cut::canFold);
        return Stream.concat(libraries.rules().stream(), rulesOf(stems, folded).stream())
                .toList();
    }

    private List<Commented<Rule>> rulesOf(Map<Cut, List<Family>> stems, boolean folded) {
        Key tag = profile.tag();
        List<Commented<Rule>> rules = new ArrayList<>();
        stems.forEach((stem, members) ->
                rules.add(Commented.of(folded ? stem.folded(tag) : stem.retagged(tag), tag, members)));
        rules.addAll(0, companions.rulesFor(rules));
        return rules;
    }

    List<Commented<String>> keep() {
        Mapping rules = Mapping.of(List.of(), Commented.items(rules(false)));
        if (rules.rules().isEmpty()) {
            return List.of();
        }
        List<Family> staying =
                families.stream().filter(family -> !cuts.containsKey(family)).toList();
        return Stream.concat(
                        libraries.keep(rules).stream(),
                        new KeepList(profile.tag(), companions).of(staying, pinned, rules).stream())
                .toList();
    }

    Tally moving() {
        Mapping mapping = mapping();
        return Cuts.total(all.stream()
                .filter(family -> cuts.containsKey(family)
                        || (libraries.owns(family) && mapping.forward(family.example()) != null))
                .toList());
    }

    LibrarySplit libraries() {
        return libraries;
    }

    /** Whether keys move whose names the application makes itself. */
    boolean movesOwnKeys() {
        return !cuts.isEmpty();
    }

    /** Which libraries were seen and what the application needs, as sentences. */
    List<String> advice() {
        List<String> advice = new ArrayList<>(libraries.advice());
        if (movesOwnKeys()) {
            advice.add(
                    companions.arePresent()
                            ? "Redisson keeps companion keys in {" + profile.tag()
                                    + "}. No prefix gives the new names, so the"
                                    + " application needs retag proxy, or the new object names in its code."
                            : "The application names " + (advice.isEmpty() ? "the" : "the other") + " keys of {"
                                    + profile.tag()
                                    + "} itself, so it needs retag proxy, or the new names in its code.");
        }
        return advice;
    }

    /** Why nothing moves, as a sentence. */
    String obstacle() {
        String tag = "{" + profile.tag() + "}";
        if (!pinned.isEmpty()) {
            Map.Entry<Family, String> first = pinned.entrySet().iterator().next();
            return "The traffic ties " + tag + " together: " + display(first.getKey()) + " is " + first.getValue()
                    + ".";
        }
        if (!libraries.isEmpty()) {
            return libraries.obstacle();
        }
        return profile.tally().keys() == 0
                ? "No key has the tag " + tag + "."
                : "The names in " + tag + " hold no id to split by.";
    }

    /** What a reviewer must know about this split, as sentences. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        String tag = "{" + profile.tag() + "}";
        long staying = profile.tally().bytes() - moving().bytes();
        if (!wholeEntities) {
            warnings.add(
                    "The traffic ties some families of " + tag + " to its slot. They are listed under \"keep\", and"
                            + " will no longer share a slot with the other keys of their entity.");
        }
        if (staying * 2 > profile.tally().bytes()) {
            warnings.add("Most of " + tag + " stays where it is: " + Words.bytes(staying) + ".");
        }
        if (profile.forgotUses()) {
            warnings.add("The keys of " + tag + " are used together in more ways than were kept. Check the draft with"
                    + " \"retag plan\" on the same traffic.");
        }
        return warnings;
    }

    private String display(Family family) {
        return Shapes.display(family.shape(), profile.tag());
    }
}
