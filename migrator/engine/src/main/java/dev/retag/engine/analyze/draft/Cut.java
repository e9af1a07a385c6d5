package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Rule;
import dev.retag.engine.analyze.draft.family.Segment;
import dev.retag.engine.analyze.draft.family.Shapes;
import java.util.Comparator;

/**
 * Where a family is cut: the id that goes into its keys' new tag.
 *
 * @param shape see {@link Shapes}
 * @param at the position of that id in the shape
 */
record Cut(String shape, int at) {
    /**
     * The order for rules, in which the first match wins: a literal before a placeholder, and a colon, which no id can
     * hold, after the bytes that one can.
     */
    static final Comparator<Cut> NARROWEST_FIRST =
            Comparator.comparing(cut -> cut.shape.replace(':', (char) (Shapes.ID - 1)) + Character.MAX_VALUE);

    /** Cuts at the literal word that starts at {@code start}, as if it were an id. */
    static Cut atWord(String shape, int start, char separator) {
        int end = shape.indexOf(separator, start);
        return new Cut(shape.substring(0, start) + Shapes.ID + (end < 0 ? "" : shape.substring(end)), start);
    }

    /** The same where the name ends in this id, and only its text up to the first underscore is to count. */
    Cut beforeUnderscore() {
        return at + 1 == shape.length() ? new Cut(shape + "_" + Shapes.REST, at) : this;
    }

    /** The shape as far as a rule must spell it, then a remainder. Families with equal stems share a rule. */
    Cut stem() {
        int end = Math.max(at, tagAt()) + 1;
        if (end == shape.length()) {
            return this;
        }
        boolean literal = shape.charAt(end) < Shapes.ID;
        return new Cut(shape.substring(0, literal ? end + 1 : end) + Shapes.REST, at);
    }

    /** The same cut in the name that this one is a companion of. */
    Cut withoutPrefix(int length) {
        return at < length ? this : new Cut(shape.substring(length), at - length);
    }

    /** Whether the pattern language can say the stem. */
    boolean isExpressible() {
        return shape.lastIndexOf(Shapes.REST, Math.max(at, tagAt())) < 0
                && !shape.startsWith(String.valueOf(Shapes.REST), at + 1);
    }

    /** What leads from the tag to the id, such as ":order:". Families with equal leads belong to one kind of entity. */
    String lead() {
        return at > tagAt() ? shape.substring(tagAt() + 1, at) : shape.substring(0, at) + Shapes.TAG;
    }

    /** Which of the name's ids it is, from 0. */
    int index() {
        return Shapes.idsBefore(shape, at);
    }

    /** Whether the lead is plain text that may stand inside braces. */
    boolean canFold() {
        return lead().chars().allMatch(c -> c < Shapes.ID && c != '{' && c != '}');
    }

    /** {@code {t}:order:<id>:<rest*>} to {@code {t:order:<id>}:<rest>}: the brace moves past the id. */
    Rule folded(Key tag, Key tagStem) {
        String lead = lead();
        boolean separated = lead.indexOf(Segment.separatorOf(lead)) == 0;
        String inside = separated ? lead : ":" + lead;
        String rest = shape.substring(0, tagAt() + 1) + shape.substring(at + 1);
        return new Rule(from(tag), Shapes.pattern(rest, newTag(tagStem, inside), -1, "<rest>"));
    }

    /** {@code {t}:order:<id>:<rest*>} to {@code {t:<id>}:order:<id>:<rest>}: only the tag changes. */
    Rule retagged(Key tag, Key tagStem) {
        return new Rule(from(tag), Shapes.pattern(shape, newTag(tagStem, ":"), at, "<rest>"));
    }

    private String from(Key tag) {
        return Shapes.pattern(shape, Shapes.braced(tag), at, "<rest*>");
    }

    private static String newTag(Key tag, String joint) {
        return Shapes.joined(tag, joint) + "<id>}";
    }

    private int tagAt() {
        return shape.indexOf(Shapes.TAG);
    }
}
