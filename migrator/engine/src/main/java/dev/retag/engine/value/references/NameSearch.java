package dev.retag.engine.value.references;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds names that move in text that has one char for each byte.
 *
 * <p>A literal part of a rule shows where a name may be. The hard part is where it ends: a kept name looks like a moving
 * one if it is taken a byte too long or too short. So the surroundings propose its extent (a length before it, quotes,
 * a separator) and the mapping judges each proposal. No proposal is longer than {@value #LONGEST_NAME} bytes, except
 * the whole text, which keeps the search linear.
 */
public final class NameSearch {
    public static final int LONGEST_NAME = 1024;

    private static final int MAX_SHORTER_TRIES = 4;
    private static final int CONTEXT = 16;

    private final Renaming renaming;
    private final Anchors anchors;
    private final Set<String> barePrefixes = new HashSet<>();
    private final int shortest;

    NameSearch(Renaming renaming, Anchors anchors) {
        this.renaming = renaming;
        this.anchors = anchors;
        this.shortest = anchors.shortest();
        for (KeyPattern pattern : renaming.patterns()) {
            if (pattern.literals().size() > 1) {
                barePrefixes.add(new String(pattern.prefix(), ISO_8859_1));
            }
        }
    }

    /** The text itself, if it is a name that moves. */
    @Nullable
    Key whole(String text) {
        return text.length() <= LONGEST_NAME ? ifMoving(text, 0, text.length()) : null;
    }

    @Nullable
    Key find(String text, Predicate<Key> counts) {
        for (int start : anchors.starts(text)) {
            Key found = nameAt(text, start);
            if (found != null && counts.test(found)) {
                return found;
            }
        }
        return null;
    }

    private @Nullable Key nameAt(String text, int start) {
        int wordEnd = anchors.wordEnd(text, start);
        boolean binary = isBinary(text, Math.max(0, start - CONTEXT), start);
        if (binary) {
            for (int length : declaredLengths(text, start)) {
                int end = start + length;
                if (length < shortest || length > LONGEST_NAME || end > text.length()) {
                    continue;
                }
                if (isKept(text, start, end) || barePrefixes.contains(text.substring(start, end))) {
                    return null;
                }
                Key declared = end <= wordEnd || wordEnd == text.length() ? ifMoving(text, start, end) : null;
                if (declared != null) {
                    return declared;
                }
            }
        }
        if (continuesAWord(text, start, binary ? 2 : 1)) {
            return null;
        }
        if (isKept(text, start, wordEnd) || isKept(text, start, Anchors.withoutPunctuation(text, start, wordEnd))) {
            return null;
        }
        Key found = ifMoving(text, start, wordEnd);
        if (found == null) {
            found = enclosed(text, start, binary);
        }
        return found != null ? found : shorter(text, start, wordEnd, binary);
    }

    /** A name with separators inside it is known by what encloses it: the text's ends, quotes, or a length. */
    private @Nullable Key enclosed(String text, int start, boolean binary) {
        if (start == 0) {
            return whole(text);
        }
        int limit = Math.min(text.length(), start + LONGEST_NAME);
        char before = text.charAt(start - 1);
        for (int end = start; (before == '"' || before == '\'') && end < limit; end++) {
            if (text.charAt(end) == before) {
                Key quoted = ifMoving(text, start, end);
                if (quoted != null) {
                    return quoted;
                }
                break;
            }
        }
        for (int length : binary ? declaredLengths(text, start) : new int[0]) {
            Key declared = length > 0 && start + length <= limit ? ifMoving(text, start, start + length) : null;
            if (declared != null) {
                return declared;
            }
        }
        return null;
    }

    /** The word up to something that seldom stands in a name, as in {@code name/3}, {@code name.} or binary data. */
    private @Nullable Key shorter(String text, int start, int wordEnd, boolean binary) {
        int tries = MAX_SHORTER_TRIES;
        for (int end = start + shortest; end < wordEnd && tries > 0; end++) {
            char next = text.charAt(end);
            if (Anchors.isPunctuation(next) || (next >= 0x80 && binary)) {
                Key found = ifMoving(text, start, end);
                if (found != null || isKept(text, start, end)) {
                    return found;
                }
                tries--;
            }
        }
        return null;
    }

    /** What the bytes before a name would mean as its length, in the forms that serializers use. */
    private static int[] declaredLengths(String text, int start) {
        int last = text.charAt(start - 1);
        int second = start >= 2 ? text.charAt(start - 2) : 0;
        boolean padded = start >= 4 && last == 0 && second == 0;
        int littleEndian32 = padded ? text.charAt(start - 4) | text.charAt(start - 3) << 8 : 0;
        return new int[] {
            last, // one byte, or the end of a wider big-endian number: protobuf, Java, pickle, CBOR
            second << 8 | last, // Java, MessagePack and CBOR from 256 bytes on
            second >= 0x80 ? last << 7 | (second & 0x7f) : 0, // protobuf from 128 bytes on
            (last & 0xe0) == 0xa0 || (last & 0xe0) == 0x60 ? last & 0x1f : 0, // short MessagePack and CBOR
            littleEndian32, // older pickles
            text.startsWith("\0", start + littleEndian32 - 1)
                    ? littleEndian32 - 1
                    : 0 // BSON, which counts a closing zero
        };
    }

    /** Whether the range has a control byte that text would not have, or starts as no UTF-8 text can. */
    static boolean isBinary(String text, int from, int to) {
        for (int at = from; at < to; at++) {
            char next = text.charAt(at);
            boolean control = next < ' ' && (at == 0 || "\t\n\r".indexOf(next) < 0);
            boolean strayContinuation = (next & 0xc0) == 0x80 && (at == 0 || text.charAt(at - 1) < 0x80);
            if (control || strayContinuation) {
                return true;
            }
        }
        return false;
    }

    /** Whether the name would begin in the middle of a run of letters and digits, as "files" does in "profiles". */
    private static boolean continuesAWord(String text, int start, int evidence) {
        return start >= evidence
                && IntStream.rangeClosed(start - evidence, start)
                        .allMatch(at -> Anchors.isAlphanumeric(text.charAt(at)));
    }

    private boolean isKept(String text, int from, int to) {
        return renaming.keeps(key(text, from, to));
    }

    /** A name that goes to another cluster unchanged stays right, and a bare prefix names no key in particular. */
    private @Nullable Key ifMoving(String text, int from, int to) {
        Key name = key(text, from, to);
        return renaming.apply(name) == null || barePrefixes.contains(text.substring(from, to)) ? null : name;
    }

    static Key key(String text, int from, int to) {
        return Key.of(text.substring(from, to).getBytes(ISO_8859_1));
    }
}
