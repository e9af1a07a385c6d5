package dev.retag.client.names;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Literals with gaps between them, matched in one pass with no backtracking. A plain gap takes the shortest run of one
 * or more bytes without a colon; the one open gap, if any, takes the longest run of any bytes.
 *
 * <p>Taking the first place where the next literal fits never loses a match. If that literal holds a colon, it fits in
 * one place only. If it does not, any later place differs by bytes without a colon, which the following gap can take
 * instead. The same holds from the right, which is how the end of the open gap is found.
 */
final class Shape {
    private final byte[][] literals;
    private final int gaps;
    private final int open;

    /** {@code open} is the position of the open gap, or -1. */
    Shape(byte[][] literals, int open) {
        this.literals = literals;
        this.gaps = literals.length - 1;
        this.open = open;
    }

    /**
     * Whether every literal between two gaps holds a colon. A plain gap has none, so the colons fix each literal's place,
     * counted from the left up to the open gap and from the right after it.
     */
    boolean fitsOneWay() {
        return IntStream.range(1, gaps).allMatch(i -> Bytes.indexOf(literals[i], ':', 0, literals[i].length) >= 0);
    }

    /** The cheap first test, which most names fail before anything is allocated. */
    boolean startsLike(byte[] name) {
        return Bytes.standsAt(name, 0, literals[0]);
    }

    /** Matches a name that {@link #startsLike} passed, and puts each gap's start and end in {@code spans}. */
    boolean matchRest(byte[] name, int @Nullable [] spans) {
        int at = literals[0].length;
        for (int gap = 0; gap < gaps; gap++) {
            int end = gap == open ? openEnd(name, at) : plainEnd(name, at, gap);
            if (end < 0) {
                return false;
            }
            if (spans != null) {
                spans[2 * gap] = at;
                spans[2 * gap + 1] = end;
            }
            at = end + literals[gap + 1].length;
        }
        return at == name.length;
    }

    private int plainEnd(byte[] name, int start, int gap) {
        byte[] next = literals[gap + 1];
        int lastEnd = name.length - next.length;
        int firstEnd = gap == gaps - 1 ? lastEnd : 0;
        for (int end = start + 1; end <= lastEnd && name[end - 1] != ':'; end++) {
            if (end >= firstEnd && Bytes.standsAt(name, end, next)) {
                return end;
            }
        }
        return -1;
    }

    private int openEnd(byte[] name, int start) {
        int end = name.length - literals[gaps].length;
        if (!Bytes.standsAt(name, end, literals[gaps])) {
            return -1;
        }
        for (int gap = gaps - 1; gap > open && end >= start; gap--) {
            end = literalBefore(name, end, literals[gap]);
        }
        return end >= start ? end : -1;
    }

    /** The last start of a literal that leaves a plain gap between itself and {@code gapEnd}, or -1. */
    private static int literalBefore(byte[] name, int gapEnd, byte[] literal) {
        for (int gapStart = gapEnd - 1; gapStart >= literal.length && name[gapStart] != ':'; gapStart--) {
            if (Bytes.standsAt(name, gapStart - literal.length, literal)) {
                return gapStart - literal.length;
            }
        }
        return -1;
    }
}
