package dev.retag.engine.analyze.draft;

import dev.retag.engine.analyze.draft.family.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers the families that move into rules. */
final class Stems {
    private Stems() {}

    /** The families of each rule, in the order in which rules must stand. */
    static Map<Cut, List<Family>> of(Map<Family, Cut> cuts, Companions companions) {
        Map<Cut, List<Family>> stems = new TreeMap<>(Cut.NARROWEST_FIRST.thenComparingInt(Cut::at));
        cuts.forEach((family, cut) -> {
            List<Cut> own = companions.withSuffixes(
                    cut.withoutPrefix(companions.prefixLength(cut.shape())).stem());
            own.forEach(stem -> stems.computeIfAbsent(stem, unused -> new ArrayList<>()));
            stems.computeIfAbsent(own.get(0), unused -> new ArrayList<>()).add(family);
        });
        return stems;
    }
}
