package dev.retag.engine.analyze.draft;

import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Segment;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.analyze.draft.family.Spread;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses where to cut each family of a tag, from the names alone. A family that gets no cut stays. */
final class Cuts {
    private Cuts() {}

    /** @param alone whether no library has keys in the tag beside these families */
    static Map<Family, Cut> choose(List<Family> families, boolean alone) {
        Map<Family, Cut> cuts = new LinkedHashMap<>();
        for (Family family : families) {
            atEntityId(family)
                    .filter(Cut::isExpressible)
                    .ifPresent(chosen -> cuts.put(
                            family,
                            family.ids().get(chosen.index()).endsInWord() ? chosen.beforeUnderscore() : chosen));
        }
        leaveStrayNames(cuts, families);
        return cuts.isEmpty() && alone ? atFirstDifference(families) : cuts;
    }

    /** The first id after the tag, else before it, that divides the keys finely; failing that, that divides them. */
    private static Optional<Cut> atEntityId(Family family) {
        String shape = family.shape();
        List<Cut> cuts = Shapes.idPositions(shape)
                .mapToObj(at -> new Cut(shape, at))
                .filter(cut -> !family.ids().get(cut.index()).isConstant())
                .sorted(Comparator.comparing(cut -> cut.at() < shape.indexOf(Shapes.TAG)))
                .toList();
        return Stream.concat(
                        cuts.stream()
                                .filter(cut -> !family.ids().get(cut.index()).isCoarse()),
                        cuts.stream())
                .findFirst();
    }

    /** Many one-off names such as {@code {t}:settings} look like {@code {t}:<id>}. Moving them would gain nothing. */
    private static void leaveStrayNames(Map<Family, Cut> cuts, List<Family> families) {
        List<Family> stray = cuts.entrySet().stream()
                .filter(entry -> entry.getValue().lead().length() <= 1)
                .map(Map.Entry::getKey)
                .toList();
        KeyTally part = total(stray);
        KeyTally whole = total(families);
        if (part.keys() * 100 < whole.keys() && part.bytes() * 100 < whole.bytes()) {
            stray.forEach(cuts::remove);
        }
    }

    /** For a tag with no ids: the first word in which its names differ, as in {@code {t}:user:alice}. */
    private static Map<Family, Cut> atFirstDifference(List<Family> families) {
        List<String> tails = families.stream()
                .map(family -> family.shape().substring(family.shape().indexOf(Shapes.TAG) + 1))
                .toList();
        List<String> stems =
                tails.stream().filter(tail -> !tail.isEmpty()).distinct().toList();
        Map<Family, Cut> cuts = new LinkedHashMap<>();
        if (stems.size() < 2) {
            return cuts;
        }
        String first = stems.get(0);
        char separator = Segment.separatorOf(first);
        int common = (int) IntStream.rangeClosed(1, first.length())
                .takeWhile(end -> stems.stream().allMatch(tail -> tail.startsWith(first.substring(0, end))))
                .count();
        int word = first.lastIndexOf(separator, common - 1) + 1;
        Spread words = new Spread();
        stems.forEach(tail -> words.add(tail.substring(Math.min(word, tail.length())), 1));
        for (int i = 0; i < tails.size(); i++) {
            Family family = families.get(i);
            if (tails.get(i).length() > word && tails.get(i).charAt(word) != separator) {
                Cut cut = Cut.atWord(family.shape(), family.shape().indexOf(Shapes.TAG) + 1 + word, separator);
                if (cut.isExpressible()) {
                    cuts.put(family, words.endsInWord() ? cut.beforeUnderscore() : cut);
                }
            }
        }
        return cuts;
    }

    static KeyTally total(Iterable<Family> families) {
        KeyTally total = new KeyTally();
        families.forEach(family -> total.absorb(family.tally()));
        return total;
    }
}
