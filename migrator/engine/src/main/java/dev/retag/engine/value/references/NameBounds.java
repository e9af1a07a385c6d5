package dev.retag.engine.value.references;

import static dev.retag.engine.value.references.NameSearch.LONGEST_NAME;
import static dev.retag.engine.value.references.NameSearch.key;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the name that may start at one place in a text ends.
 *
 * <p>The usual reading is the word up to the next separator. But ids can hold spaces and commas, and a slash can be a
 * delimiter, so other readings compete. Most rules carry the end of a name over unchanged, and then all readings give
 * the same text. Where they differ, the key that exists decides. Where none does, and the text supports two, the
 * element is refused.
 */
final class NameBounds {
    private static final int MAX_SHORTER = 4;
    private static final int MAX_LONGER = 4;

    /**
     * @param replacement equal to the text itself for a name that stays
     * @param likely whether the text alone speaks for this reading
     */
    private record Candidate(int end, Key name, String replacement, boolean likely) {}

    private final Renaming renaming;
    private final Anchors anchors;
    private final Predicate<Key> exists;
    private final String text;
    private final int start;
    private final int nextStart;
    private final List<Candidate> readings = new ArrayList<>(2);

    /** @param nextStart the next place where a name may start, or the end of the text */
    NameBounds(Renaming renaming, Anchors anchors, Predicate<Key> exists, String text, int start, int nextStart) {
        this.renaming = renaming;
        this.anchors = anchors;
        this.exists = exists;
        this.text = text;
        this.start = start;
        this.nextStart = nextStart;
    }

    /**
     * Null if no name starts here.
     *
     * @param taken where the name before this one ends
     */
    @Nullable
    Span decide(int taken) {
        int wordEnd = anchors.wordEnd(text, start);
        boolean glued = start > 0 && !anchors.isSeparator(text.charAt(start - 1));
        if (glued) {
            // The name may be the end of another key's, as in lock:NAME.
            Key word = key(text, Math.max(taken, anchors.wordStart(text, start)), wordEnd);
            if (Anchors.isAlphanumeric(text.charAt(start - 1))) {
                return null;
            }
            if (renaming.leaves(word) || exists.test(word)) {
                return new Span(start, wordEnd, word, null);
            }
        }
        int enclosed = enclosedEnd();
        int usual = wordEnd == enclosed ? wordEnd : Anchors.withoutPunctuation(text, start, wordEnd);
        if (wordEnd < text.length() && !anchors.isSeparator(text.charAt(wordEnd))) {
            return overlong(wordEnd);
        }
        Candidate word = consider(usual, true);
        considerOthers(usual, wordEnd, enclosed, word == null);
        Candidate chosen = word != null ? choose(word) : chooseWithoutWord(usual, enclosed);
        if (chosen == null) {
            return null;
        }
        boolean changes = !text.regionMatches(
                        start, chosen.replacement(), 0, chosen.replacement().length())
                || chosen.replacement().length() != chosen.end() - start;
        // With no hash tag, and a prefix before it, this is as likely a name from another namespace.
        boolean credible = !glued || chosen.name().tag() != null || exists.test(chosen.name());
        return new Span(start, chosen.end(), chosen.name(), changes && credible ? chosen.replacement() : null);
    }

    /** A word of over {@value NameSearch#LONGEST_NAME} bytes is a name only as the whole text. */
    private @Nullable Span overlong(int limit) {
        boolean alone = start == 0
                && nextStart == text.length()
                && text.chars().skip(limit).noneMatch(each -> anchors.isSeparator((char) each));
        Candidate whole = alone ? consider(text.length(), true) : null;
        return whole == null || whole.replacement().equals(text)
                ? null
                : new Span(0, text.length(), whole.name(), whole.replacement());
    }

    /** Where the ends of the text, or single quotes, would end the name; or -1. */
    private int enclosedEnd() {
        if (start == 0) {
            return text.length() <= LONGEST_NAME ? text.length() : -1;
        }
        int limit = text.charAt(start - 1) == '\'' ? Math.min(text.length(), start + LONGEST_NAME) : 0;
        for (int end = start; end < limit; end++) {
            if (text.charAt(end) == '\'') {
                return end;
            }
        }
        return -1;
    }

    private void considerOthers(int usual, int wordEnd, int enclosed, boolean noWord) {
        if (nextStart < wordEnd && !Anchors.isAlphanumeric(text.charAt(nextStart - 1))) {
            consider(nextStart - 1, true); // two names, joined by a colon or a slash
        }
        int tries = wordEnd == enclosed && !noWord ? 0 : MAX_SHORTER;
        for (int end = start + anchors.shortest(); end < usual && tries > 0; end++) {
            if (Anchors.isPunctuation(text.charAt(end)) && text.charAt(end) != '}') {
                consider(end, noWord);
                tries--;
            }
        }
        consider(wordEnd, noWord);
        if (enclosed > start) {
            consider(enclosed, nextStart >= enclosed || noWord);
        }
        int limit = Math.min(nextStart, start + LONGEST_NAME);
        for (int end = wordEnd, longer = 0; end + 1 < limit && longer < MAX_LONGER; longer++) {
            end = anchors.wordEnd(text, end + 1);
            if (end <= limit) {
                consider(end, false);
            }
        }
    }

    private @Nullable Candidate consider(int end, boolean likely) {
        for (Candidate known : readings) {
            if (known.end() == end) {
                return known;
            }
        }
        Key name = key(text, start, end);
        Key renamed = renaming.apply(name);
        if (renamed == null && !renaming.leaves(name)) {
            return null;
        }
        Candidate reading =
                new Candidate(end, name, new String((renamed == null ? name : renamed).bytes(), ISO_8859_1), likely);
        readings.add(reading);
        return reading;
    }

    private Candidate choose(Candidate usual) {
        if (readings.size() == 1) {
            return usual;
        }
        List<Candidate> rivals =
                readings.stream().filter(other -> differ(usual, other)).toList();
        if (rivals.isEmpty()) {
            return usual;
        }
        List<Candidate> longestFirst = new ArrayList<>(rivals);
        longestFirst.add(usual);
        longestFirst.sort(Comparator.comparingInt(Candidate::end).reversed());
        // Every candidate is looked up, with no short cut, so that one pipeline of EXISTS settles the element.
        List<Candidate> real = longestFirst.stream()
                .filter(reading -> exists.test(reading.name()))
                .toList();
        if (!real.isEmpty()) {
            return real.get(0);
        }
        if (!renaming.keeps(usual.name()) && rivals.stream().anyMatch(Candidate::likely)) {
            throw new Unrewritable(usual.name(), Obstacle.UNCLEAR);
        }
        return usual;
    }

    /** Whether two readings lead to different text. */
    private boolean differ(Candidate one, Candidate other) {
        Candidate shorter = one.end() <= other.end() ? one : other;
        Candidate longer = one.end() <= other.end() ? other : one;
        return (nextStart >= shorter.end() && nextStart < longer.end())
                || !longer.replacement().equals(shorter.replacement() + text.substring(shorter.end(), longer.end()));
    }

    /** The word is no name: it is an unmatched key's, a stem, or holds a name that is longer or shorter. */
    private @Nullable Candidate chooseWithoutWord(int usual, int enclosed) {
        Key word = key(text, start, usual);
        Key stem = renaming.applyToStem(word);
        if (stem == null && readings.isEmpty()) {
            return null;
        }
        Candidate real = readings.stream().filter(reading -> exists.test(reading.name())).toList().stream()
                .max(Comparator.comparingInt(Candidate::end))
                .orElse(null);
        boolean wordIsKey = exists.test(word);
        if (real != null && (real.end() > usual || !wordIsKey)) {
            return real;
        }
        if (wordIsKey) {
            return new Candidate(usual, word, text.substring(start, usual), true);
        }
        Candidate likely = readings.stream()
                .filter(reading -> reading.likely() && (reading.end() != enclosed || nextStart >= enclosed))
                .min(Comparator.comparingInt(Candidate::end))
                .orElse(null);
        return likely != null || stem == null
                ? likely
                : new Candidate(usual, word, new String(stem.bytes(), ISO_8859_1), true);
    }
}
