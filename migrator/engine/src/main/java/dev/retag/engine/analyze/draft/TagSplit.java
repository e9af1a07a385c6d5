package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.Words;
import dev.retag.engine.plan.Blocker;
import dev.retag.redis.split.Parting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one tag is split: which families move, by which id, and which stay.
 *
 * <p>Keys with the same id get the same new tag, whatever their family. Names cannot tell whether {@code cart:7} and
 * {@code user:7} are one entity, and sharing a slot is harmless if they are not.
 */
final class TagSplit {
    /** Keys under this share of a tag's keys, bytes and commands are kept together rather than made independent. */
    private static final double SMALL = 0.01;

    /** @param relax whether keys may be made independent, so that an operation need not hold them together */
    record Options(int maxRules, boolean relax) {}

    /** What becomes of the keys of an operation that no cut keeps whole. */
    enum Ties {
        /** They stay together, with the other keys of their entities. */
        HOLD_ENTITIES,
        /** They stay together, and the rest of their entities move. */
        HOLD_FAMILIES,
        /** They are split all the same. That is the split which curing every such operation would allow. */
        IGNORE
    }

    private final TagProfile profile;
    private final List<Family> all;
    private final LibrarySplit libraries;
    private final Companions companions;

    /** The application's own, which no library accounts for, by shape. */
    private final Map<String, Family> families = new LinkedHashMap<>();

    private final List<Use> uses;
    private final Map<Family, Cut> cuts;
    private final Map<Family, String> pinned = new LinkedHashMap<>();

    /** For a family that is held only for its entity's sake, the family that an operation ties. */
    private final Map<Family, Family> heldFor = new HashMap<>();

    private final Set<Family> recut = new HashSet<>();
    private final Set<Family> independent = new LinkedHashSet<>();
    private final Ties ties;
    private Map<String, List<Family>> groups = Map.of();

    /** @param respected which of the observed operations and nested names count */
    TagSplit(TagProfile profile, Options options, Ties ties, Predicate<Use> respected) {
        this.profile = profile;
        this.ties = ties;
        this.all = profile.families();
        List<Use> observed = profile.uses().stream().filter(respected).toList();
        this.libraries = new LibrarySplit(
                profile.tag(), profile.libraries(), all, ties == Ties.IGNORE ? List.of() : observed, options.relax());
        this.companions = new Companions(profile.tag(), profile.libraries(), all);
        all.stream().filter(family -> !libraries.owns(family)).forEach(family -> families.put(family.shape(), family));
        this.uses = Stream.concat(
                        observed.stream(),
                        NestedNames.of(profile, families).stream().filter(respected))
                .toList();
        this.cuts = Cuts.choose(List.copyOf(families.values()), libraries.isEmpty());
        while (!cuts.isEmpty() && Stems.of(cuts, companions).size() * companions.factor() > options.maxRules()) {
            String smallest = List.copyOf(cuts.values()).get(cuts.size() - 1).lead();
            cuts.values().removeIf(cut -> cut.lead().equals(smallest));
        }
        respectUses(options.relax());
        moveGroups();
    }

    static TagSplit of(TagProfile profile, Options options) {
        return of(profile, options, use -> true);
    }

    /** Where operations tie down so many entities that little would move, only the families that they tie stay. */
    static TagSplit of(TagProfile profile, Options options, Predicate<Use> respected) {
        TagSplit whole = new TagSplit(profile, options, Ties.HOLD_ENTITIES, respected);
        if (whole.heldFor.isEmpty()
                || whole.split().bytes() * 4 > profile.tally().bytes()) {
            return whole;
        }
        TagSplit partial = new TagSplit(profile, options, Ties.HOLD_FAMILIES, respected);
        return partial.split().bytes() > whole.split().bytes() * 2 ? partial : whole;
    }

    /** Each round recuts, pins or relaxes at least one family, and each of those at most once, so this ends. */
    private void respectUses(boolean relax) {
        boolean changed = true;
        while (changed && !cuts.isEmpty()) {
            Mapping mapping = mapping();
            List<Use> broken = broken(mapping);
            changed = broken.stream().anyMatch(this::recut);
            if (!changed && ties != Ties.IGNORE) {
                int before = pinned.size() + independent.size();
                List<Use> held = broken.stream()
                        .filter(use -> !relax || cureOf(use, mapping).isEmpty() || isSmall(use))
                        .toList();
                held.forEach(use -> pin(mapping, use));
                if (pinned.size() + independent.size() == before) {
                    broken.forEach(use -> independent.addAll(relax ? cureOf(use, mapping) : List.of()));
                }
                changed = pinned.size() + independent.size() > before;
            }
        }
        Mapping mapping = mapping();
        int stillBroken = broken(mapping).size();
        for (Family family : List.copyOf(independent)) {
            independent.remove(family);
            if (broken(mapping).size() > stillBroken) {
                independent.add(family);
            }
        }
    }

    /** The uses that would fail under this mapping. */
    List<Use> broken(Mapping mapping) {
        return uses.stream()
                .filter(use -> use.under(mapping, this::isIndependent) instanceof Parting.Refused)
                .toList();
    }

    private boolean isIndependent(Key key) {
        return !independent.isEmpty() && independent.contains(familyOf(key));
    }

    private @Nullable Family familyOf(Key key) {
        return families.get(profile.read(key).shape());
    }

    /**
     * The families that would have to be independent too for this use to work; none if that cannot help. Those that stay
     * are tried first: an index or a counter is what can follow its entity.
     */
    List<Family> cureOf(Use use, Mapping mapping) {
        if (!(use.under(mapping, this::isIndependent) instanceof Parting.Refused refused)) {
            return List.of();
        }
        Predicate<Key> stays = key -> mapping.forward(key) == null;
        List<Key> keys = use.under(mapping, stays.or(this::isIndependent)) instanceof Parting.Split
                ? use.keys().stream().filter(stays).toList()
                : refused.cure();
        List<Family> cure = new ArrayList<>();
        for (Key key : keys) {
            Family family = familyOf(key);
            if (family == null || !Shapes.isPattern(family.shape())) {
                return List.of();
            }
            cure.add(family);
        }
        return cure.stream().distinct().toList();
    }

    /** Whether holding this use's entities together would cost next to nothing. */
    private boolean isSmall(Use use) {
        Set<String> leads = use.keys().stream()
                .map(key -> cuts.get(familyOf(key)))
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
        if (pinned.isEmpty() || companions.arePresent()) {
            return;
        }
        Map<String, Family> staying = new LinkedHashMap<>(families);
        staying.values().removeIf(cuts::containsKey);
        TiedGroups tied = new TiedGroups(profile, staying);
        Mapping before = mapping();
        uses.forEach(use -> tied.connect(use, before));
        heldFor.forEach((sibling, family) -> tied.join(sibling.shape(), family.shape()));
        groups = tied.moving(pinned.keySet());
        Mapping after = mapping();
        boolean othersUnchanged = all.stream()
                .filter(family -> !isInGroup(family))
                .allMatch(family -> Objects.equals(before.forward(family.example()), after.forward(family.example())));
        if (!othersUnchanged || broken(after).size() > broken(before).size()) {
            groups = Map.of();
        }
    }

    private boolean isInGroup(Family family) {
        return groups.values().stream().anyMatch(group -> group.contains(family));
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
            Family family = families.get(reading.shape());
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
            Family family = familyOf(key);
            if (family == null || mapping.forward(key) == null) {
                continue;
            }
            Cut cut = cuts.remove(family);
            pinned.putIfAbsent(family, use.reason());
            if (ties == Ties.HOLD_ENTITIES && cut != null) {
                Map.copyOf(cuts).forEach((sibling, theirs) -> {
                    if (theirs.lead().equals(cut.lead())) {
                        cuts.remove(sibling);
                        pinned.put(sibling, "of one entity with " + display(family));
                        heldFor.put(sibling, family);
                    }
                });
            }
        }
    }

    Mapping mapping() {
        return Mapping.of(Commented.items(keep()), Commented.items(rules(false)));
    }

    /** @param fold whether a tag with one kind of entity gets the shorter form of {@link Cut#folded}
     */
    List<Commented<Rule>> rules(boolean fold) {
        Map<Cut, List<Family>> stems = Stems.of(cuts, companions);
        boolean folded = fold
                && cuts.values().stream().map(Cut::lead).distinct().count() == 1
                && cuts.values().stream().allMatch(Cut::canFold);
        return Stream.of(libraries.rules(), TiedGroups.rules(profile.tag(), groups, pinned), rulesOf(stems, folded))
                .flatMap(List::stream)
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
        List<Family> staying = families.values().stream()
                .filter(family -> !cuts.containsKey(family) && !isInGroup(family))
                .toList();
        return Stream.concat(
                        libraries.keep(rules, List.copyOf(cuts.keySet())).stream(),
                        new KeepList(profile.tag(), companions, List.copyOf(cuts.keySet()))
                                .of(staying, pinned, rules).stream())
                .toList();
    }

    /** The entries of {@code independent}, each with what it gives up. */
    List<Commented<String>> independent() {
        Mapping mapping = mapping();
        List<Use> parted = uses.stream().filter(use -> use.isBrokenBy(mapping)).toList();
        List<Commented<String>> own = families.values().stream()
                .filter(independent::contains)
                .map(family -> Commented.of(
                        Shapes.pattern(family.shape(), profile.tag()),
                        profile.tag(),
                        List.of(family),
                        Blocker.givenUp(parted.stream()
                                .filter(use ->
                                        use.keys().stream().map(this::familyOf).anyMatch(family::equals))
                                .map(use -> use.operation().command())
                                .distinct()
                                .toList())))
                .toList();
        return Stream.concat(libraries.independent().stream(), own.stream()).toList();
    }

    /** The keys that get a new name, those that move as a group included. */
    KeyTally moving() {
        KeyTally moving = split();
        groups.values().forEach(group -> moving.absorb(Cuts.total(group)));
        return moving;
    }

    /** The keys that are spread over many new tags. */
    KeyTally split() {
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
        return !cuts.isEmpty() || !groups.isEmpty();
    }

    /** Which libraries were seen and what the application needs, as sentences. */
    List<String> advice() {
        List<String> advice = new ArrayList<>(libraries.advice());
        if (!independent().isEmpty()) {
            advice.add(
                    "Operations on {" + profile.tag()
                            + "} will span new tags, which only retag proxy can run. The application needs it until its code uses the independent keys apart.");
        } else if (movesOwnKeys()) {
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
            return "Nothing in " + tag + " can move as the keys are used now. For one, " + display(first.getKey())
                    + " is " + first.getValue() + ".";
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
        if (ties == Ties.HOLD_FAMILIES) {
            warnings.add("Operations tie some families of " + tag + " together. Those"
                    + " will no longer share a slot with the other keys of their entity.");
        }
        if (staying * 2 > profile.tally().bytes()) {
            warnings.add("Most of " + tag + " stays where it is: " + Words.bytes(staying) + ".");
        }
        return warnings;
    }

    private String display(Family family) {
        return family.display(profile.tag());
    }
}
