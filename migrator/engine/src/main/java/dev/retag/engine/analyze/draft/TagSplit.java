package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.plan.Blocker;
import dev.retag.redis.split.Parting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one tag is split: which families move, by which id, and which stay.
 *
 * <p>Keys with the same id get the same new tag, whatever their family. Names cannot tell whether {@code cart:7} and
 * {@code user:7} are one entity, and sharing a slot is harmless if they are not. {@link TieResolver} fits the choice
 * to the application's operations.
 */
final class TagSplit {

    /**
     * @param relax whether keys may be made independent, so that an operation need not hold them together
     * @param version from 2, it stands in each new tag, because an earlier job has taken the plain ones
     */
    record Options(int maxRules, boolean relax, int version) {
        Options(int maxRules, boolean relax) {
            this(maxRules, relax, 1);
        }

        /** What the new tags start with. */
        Key stemFor(Key tag) {
            return version == 1 ? tag : Key.of(Shapes.bytes(Shapes.text(tag) + ":v" + version));
        }
    }

    /** What becomes of the keys of an operation that no cut keeps whole. */
    enum Ties {
        /** They stay together, with the other keys of their entities. */
        HOLD_ENTITIES,
        /** They stay together, and the rest of their entities move. */
        HOLD_FAMILIES,
        /** They are split all the same. That is the split which curing every such operation would allow. */
        IGNORE
    }

    final TagProfile profile;
    private final Key tagStem;
    final List<Family> all;
    final LibraryUnits libraries;
    final LibraryRules libraryRules;
    final Companions companions;

    /** The application's own, which no library accounts for, by shape. */
    final Map<String, Family> families = new LinkedHashMap<>();

    final List<Use> uses;
    final Map<Family, Cut> cuts;
    final Map<Family, String> pinned = new LinkedHashMap<>();

    /** For a family that is held only for its entity's sake, the family that an operation ties. */
    final Map<Family, Family> heldFor = new HashMap<>();

    final Set<Family> independent = new LinkedHashSet<>();
    final Ties ties;
    Map<String, List<Family>> groups = Map.of();

    /** @param respected which of the observed operations and nested names count */
    TagSplit(TagProfile profile, Options options, Ties ties, Predicate<Use> respected) {
        this.profile = profile;
        this.ties = ties;
        this.tagStem = options.stemFor(profile.tag());
        this.all = profile.families();
        List<Use> observed = profile.uses().stream().filter(respected).toList();
        this.libraries = new LibraryUnits(
                profile.tag(), profile.libraries(), all, ties == Ties.IGNORE ? List.of() : observed, options.relax());
        this.libraryRules = new LibraryRules(profile.tag(), tagStem, libraries, all, options.relax());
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
        new TieResolver(this).resolve(options.relax());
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

    /** The uses that would fail under this mapping. */
    List<Use> broken(Mapping mapping) {
        return uses.stream()
                .filter(use -> use.under(mapping, this::isIndependent) instanceof Parting.Refused)
                .toList();
    }

    private boolean isIndependent(Key key) {
        return !independent.isEmpty() && independent.contains(familyOf(key));
    }

    @Nullable
    Family familyOf(Key key) {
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

    boolean isInGroup(Family family) {
        return groups.values().stream().anyMatch(group -> group.contains(family));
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
        return Stream.of(
                        libraryRules.rules(),
                        TiedGroups.rules(profile.tag(), tagStem, groups, pinned),
                        rulesOf(stems, folded))
                .flatMap(List::stream)
                .toList();
    }

    private List<Commented<Rule>> rulesOf(Map<Cut, List<Family>> stems, boolean folded) {
        Key tag = profile.tag();
        List<Commented<Rule>> rules = new ArrayList<>();
        stems.forEach((cut, members) ->
                rules.add(Commented.of(folded ? cut.folded(tag, tagStem) : cut.retagged(tag, tagStem), tag, members)));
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
                        libraryRules.keep(rules, List.copyOf(cuts.keySet())).stream(),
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
        return Stream.concat(libraryRules.independent().stream(), own.stream()).toList();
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

    /** Whether keys move whose names the application makes itself. */
    boolean movesOwnKeys() {
        return !cuts.isEmpty() || !groups.isEmpty();
    }
}
