package dev.retag.engine.analyze.draft.family;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a tagged name: a word, and the separator on the side that faces the tag.
 *
 * @param beforeTag whether it stands before the tag, where the separator follows the word
 * @param word a {@linkplain Shapes shape}
 */
public record Segment(boolean beforeTag, String separator, String word) {
    private static final String SEPARATORS = ":/.|_-#";
    private static final int MAX_SEGMENTS = 12;
    private static final int LONGEST_WORD = 64;
    private static final int MAX_IDS_IN_A_WORD = 4;
    private static final String ID = String.valueOf(Shapes.ID);
    private static final String REST = String.valueOf(Shapes.REST);

    /** A segment with its ids taken out. */
    record Read(Segment shape, List<String> ids) {}

    /**
     * The segments of a tagged name: those after the tag, then those before it, each side from the tag outwards. So
     * {@code lock:{t}:order:7} starts as its companion {@code {t}:order:7} does. The byte that touches the tag is that
     * side's separator if it is a usual one; otherwise the colon is.
     */
    public static List<Segment> of(Key key) {
        String name = Shapes.text(key);
        int open = name.indexOf('{');
        List<Segment> segments = new ArrayList<>();
        cut(name.substring(name.indexOf('}', open) + 1), false, segments);
        if (open > 0) {
            cut(reversed(name.substring(0, open)), true, segments);
        }
        return segments;
    }

    private static void cut(String side, boolean beforeTag, List<Segment> segments) {
        char separator = separatorOf(side);
        for (int at = 0, count = 1; at < side.length(); count++) {
            int start = side.charAt(at) == separator ? at + 1 : at;
            int next = side.indexOf(separator, start);
            int end = next < 0 || count > MAX_SEGMENTS ? side.length() : next;
            String word = count > MAX_SEGMENTS ? REST : side.substring(start, end);
            segments.add(new Segment(
                    beforeTag,
                    start == at ? "" : separator == ':' ? ":" : side.substring(at, start),
                    beforeTag ? reversed(word) : word));
            at = end;
        }
    }

    public static char separatorOf(String side) {
        return !side.isEmpty() && SEPARATORS.indexOf(side.charAt(0)) >= 0 ? side.charAt(0) : ':';
    }

    private static String reversed(String text) {
        return new StringBuilder(text).reverse().toString();
    }

    /** Takes out the ids that stand as whole words: the 77 of {@code order_77}, but not the 2 of {@code oauth2}. */
    Read read() {
        if (isNumber()) {
            return asId();
        }
        StringBuilder shape = new StringBuilder();
        List<String> ids = new ArrayList<>();
        int at = 0;
        for (KeyShape.Span span : KeyShape.ids(Shapes.bytes(word))) {
            if (!isAlphanumeric(span.start() - 1) && !isAlphanumeric(span.end())) {
                shape.append(word, at, span.start()).append(Shapes.ID);
                ids.add(word.substring(span.start(), span.end()));
                at = span.end();
            }
        }
        shape.append(word, at, word.length());
        boolean onlyIds = !ids.isEmpty() && shape.chars().noneMatch(c -> c == ':' || isAlphanumeric((char) c));
        return onlyIds || shape.length() > LONGEST_WORD || ids.size() > MAX_IDS_IN_A_WORD
                ? asId()
                : new Read(new Segment(beforeTag, separator, shape.toString()), ids);
    }

    /** The commonest id, which needs no regular expression. */
    private boolean isNumber() {
        for (int at = 0; at < word.length(); at++) {
            if (word.charAt(at) < '0' || word.charAt(at) > '9') {
                return false;
            }
        }
        return !word.isEmpty();
    }

    /** Written out, as is the hash, because it is asked for every word of every name and the generated one is slow. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Segment that
                && beforeTag == that.beforeTag
                && word.equals(that.word)
                && separator.equals(that.separator);
    }

    @Override
    public int hashCode() {
        return 31 * word.hashCode() + separator.length();
    }

    /** The whole word as one id. */
    Read asId() {
        return new Read(new Segment(beforeTag, separator, ID), List.of(word));
    }

    boolean isId() {
        return word.equals(ID);
    }

    /** Whether {@code <id>} could stand for this word. */
    boolean canBecomeId() {
        return !isId() && !word.isEmpty() && !word.equals(REST);
    }

    boolean startsWithLetter() {
        return isAlphanumeric(0) && !Character.isDigit(word.charAt(0));
    }

    int idCount() {
        return Shapes.idsBefore(word, word.length());
    }

    /** The shape so far, with this segment added on its outer side. */
    String extend(String shape) {
        return beforeTag ? word + separator + shape : shape + separator + word;
    }

    /** The ids so far, in the order of the name, with this segment's added on its outer side. */
    <T> List<T> extend(List<T> ids, List<T> own) {
        List<T> all = new ArrayList<>(ids);
        all.addAll(beforeTag ? 0 : all.size(), own);
        return all;
    }

    private boolean isAlphanumeric(int at) {
        return at >= 0 && at < word.length() && isAlphanumeric(word.charAt(at));
    }

    private static boolean isAlphanumeric(char c) {
        return c < 128 && Character.isLetterOrDigit(c);
    }
}
