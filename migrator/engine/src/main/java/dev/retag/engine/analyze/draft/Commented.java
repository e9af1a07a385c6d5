package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.engine.Words;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Shapes;
import java.util.ArrayList;
import java.util.List;

/** An entry of a drafted plan, with the lines that explain it. */
record Commented<T>(T item, List<String> comments) {
    private static final int FAMILIES_IN_A_COMMENT = 6;

    static <T> List<T> items(List<Commented<T>> commented) {
        return commented.stream().map(Commented::item).toList();
    }

    /** A line for each of the first few families, then these remarks. */
    static <T> Commented<T> of(T item, Key tag, List<Family> families, String... remarks) {
        List<String> lines = new ArrayList<>();
        families.stream().limit(FAMILIES_IN_A_COMMENT).forEach(family -> lines.add(describe(family, tag)));
        if (families.size() > FAMILIES_IN_A_COMMENT) {
            lines.add("and " + (families.size() - FAMILIES_IN_A_COMMENT) + " more");
        }
        lines.addAll(List.of(remarks));
        return new Commented<>(item, lines);
    }

    private static String describe(Family family, Key tag) {
        KeyTally tally = family.tally();
        return Shapes.display(family.shape(), tag) + ": "
                + (tally.keys() == 0
                        ? "seen only in traffic"
                        : Words.count(tally.keys(), "key") + ", " + Words.bytes(tally.bytes()));
    }
}
