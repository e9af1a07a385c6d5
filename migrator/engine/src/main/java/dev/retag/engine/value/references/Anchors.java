package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.KeyPattern;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Where a name of some patterns may start in text that has one char for each byte, and where its word ends. */
final class Anchors {
    private static final String SEPARATORS = "\"'`,;|&=<>()[]\\\u007f";
    private static final int[] NOWHERE = {};

    /** Literal bytes that every name of some pattern has: at its start if {@code leads}, else somewhere. */
    private record Anchor(String text, boolean leads) {}

    private final Anchor[] anchors;
    private final BitSet separators = new BitSet();
    private final boolean escapable;
    private int shortest = Integer.MAX_VALUE;

    Anchors(List<KeyPattern> patterns) {
        separators.set(0, ' ' + 1);
        SEPARATORS.chars().forEach(separators::set);
        Set<Anchor> all = new LinkedHashSet<>();
        for (KeyPattern pattern : patterns) {
            List<String> literals = pattern.literals().stream()
                    .map(literal -> new String(literal, ISO_8859_1))
                    .toList();
            String fixed = String.join("", literals);
            fixed.chars().forEach(separators::clear);
            shortest = Math.min(shortest, Math.max(1, fixed.length() - 1));
            boolean leads = !literals.get(0).isEmpty();
            String text = leads
                    ? literals.get(0)
                    : literals.stream()
                            .max(Comparator.comparingInt(String::length))
                            .orElseThrow();
            // A stem ends before the colon.
            all.add(new Anchor(text.length() > 1 ? text.replaceFirst(":\\z", "") : text, leads));
        }
        anchors = fewest(all);
        escapable =
                Stream.of(anchors).flatMapToInt(anchor -> anchor.text().chars()).anyMatch(JsonEscapes::hasShortEscape);
    }

    /** Each anchor costs a pass over the text, so prefixes that open with the same eight bytes share one. */
    private static Anchor[] fewest(Set<Anchor> all) {
        List<Anchor> fewer = new ArrayList<>();
        for (Anchor anchor : all.stream()
                .sorted(Comparator.comparing(Anchor::leads).thenComparing(Anchor::text))
                .toList()) {
            Anchor previous = fewer.isEmpty() ? null : fewer.get(fewer.size() - 1);
            int shared = previous != null && previous.leads() ? sharedLength(previous.text(), anchor.text()) : 0;
            if (shared >= 8) {
                fewer.set(fewer.size() - 1, new Anchor(anchor.text().substring(0, shared), true));
            } else {
                fewer.add(anchor);
            }
        }
        return fewer.toArray(Anchor[]::new);
    }

    private static int sharedLength(String a, String b) {
        int length = 0;
        while (length < Math.min(a.length(), b.length()) && a.charAt(length) == b.charAt(length)) {
            length++;
        }
        return length;
    }

    /** The length of the shortest possible name or stem. */
    int shortest() {
        return shortest;
    }

    boolean areIn(String text) {
        for (Anchor anchor : anchors) {
            if (text.contains(anchor.text())) {
                return true;
            }
        }
        return false;
    }

    /** Whether JSON escapes in the text could hide a name or cut one short. */
    boolean mayBeEscapedIn(String text, boolean anchored) {
        return JsonEscapes.mayAlter(text, anchored || escapable);
    }

    /** Where a name may start, in ascending order. A pattern with no literal at all can only be the whole text. */
    int[] starts(String text) {
        int[] starts = NOWHERE;
        int count = 0;
        for (Anchor anchor : anchors) {
            int at = text.indexOf(anchor.text());
            for (; at >= 0; at = anchor.text().isEmpty() ? -1 : text.indexOf(anchor.text(), at + 1)) {
                int start = anchor.leads() ? at : wordStart(text, at);
                if (count == 0 || starts[count - 1] != start) {
                    starts = count < starts.length ? starts : Arrays.copyOf(starts, 2 * count + 1);
                    starts[count++] = start;
                }
            }
        }
        return count == starts.length && count < 2
                ? starts
                : Arrays.stream(starts, 0, count).sorted().distinct().toArray();
    }

    boolean isSeparator(char character) {
        return separators.get(character);
    }

    int wordStart(String text, int inside) {
        int start = inside;
        while (start > Math.max(0, inside - NameSearch.LONGEST_NAME) && !separators.get(text.charAt(start - 1))) {
            start--;
        }
        return start;
    }

    int wordEnd(String text, int start) {
        int limit = Math.min(text.length(), start + NameSearch.LONGEST_NAME);
        int end = start;
        while (end < limit && !separators.get(text.charAt(end))) {
            end++;
        }
        return end;
    }

    /** The end of a word, less the punctuation of the sentence around it and the braces that it did not open. */
    static int withoutPunctuation(String text, int start, int wordEnd) {
        int unopened = 0;
        for (int at = start; at < wordEnd; at++) {
            unopened += text.charAt(at) == '}' ? 1 : text.charAt(at) == '{' ? -1 : 0;
        }
        int end = wordEnd;
        while (end > start
                && (".!?:".indexOf(text.charAt(end - 1)) >= 0 || (text.charAt(end - 1) == '}' && unopened-- > 0))) {
            end--;
        }
        return end;
    }

    /** Whether this seldom stands in a name, as in {@code name/3} or {@code name.}, though it is no separator. */
    static boolean isPunctuation(char character) {
        return character < 0x80 && !isAlphanumeric(character) && ":_-".indexOf(character) < 0;
    }

    static boolean isAlphanumeric(char character) {
        return character < 0x80 && Character.isLetterOrDigit(character);
    }
}
