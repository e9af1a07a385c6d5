package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Tries the ways in which a new name can be read as a {@code to} pattern, where a part may stand twice or as a bucket.
 * This is the slow path, for names whose first reading is wrong, such as an id that holds the separator.
 *
 * <p>The work is capped at a multiple of the name's length. Giving up is safe: the name then has no way back, which
 * is reported as a collision.
 */
final class Readings {
    private static final int STEPS_PER_BYTE = 256;
    private static final int BUCKET_DIGITS = 5;

    private final byte[][] literals;
    private final Placeholder[] placeholders;
    private final byte[] name;
    private final Predicate<int[]> accept;
    private final int[] parts;
    private final int[] places;
    private long steps;

    Readings(byte[][] literals, Placeholder[] placeholders, byte[] name, Predicate<int[]> accept) {
        this.literals = literals;
        this.placeholders = placeholders;
        this.name = name;
        this.accept = accept;
        this.parts = new int[2 * placeholders.length];
        this.places = new int[2 * placeholders.length];
        this.steps = (long) STEPS_PER_BYTE * (name.length + 16);
        Arrays.fill(parts, -1);
    }

    /** Whether some consistent reading, given as the start and end of each part, is accepted. */
    boolean search() {
        return from(0, 0);
    }

    private boolean from(int position, int at) {
        if (--steps < 0 || !Bytes.standsAt(name, at, literals[position])) {
            return false;
        }
        int start = at + literals[position].length;
        if (position == placeholders.length) {
            return start == name.length && isAccepted();
        }
        Placeholder placeholder = placeholders[position];
        if (placeholder.isBucket()) {
            return bucket(position, start);
        }
        return parts[2 * placeholder.part()] < 0 ? capture(position, start) : repeat(position, start);
    }

    private boolean bucket(int position, int start) {
        int lastEnd = Math.min(name.length, start + BUCKET_DIGITS);
        for (int end = start + 1; end <= lastEnd && name[end - 1] >= '0' && name[end - 1] <= '9'; end++) {
            places[2 * position] = start;
            places[2 * position + 1] = end;
            if (from(position + 1, end)) {
                return true;
            }
        }
        return false;
    }

    private boolean capture(int position, int start) {
        boolean any = placeholders[position].any();
        int part = 2 * placeholders[position].part();
        parts[part] = start;
        for (int end = any ? start : start + 1; end <= name.length && steps > 0; end++) {
            if (!any && name[end - 1] == ':') {
                break;
            }
            parts[part + 1] = end;
            if (from(position + 1, end)) {
                return true;
            }
        }
        parts[part] = -1;
        return false;
    }

    private boolean repeat(int position, int start) {
        int part = 2 * placeholders[position].part();
        int length = parts[part + 1] - parts[part];
        if (length > name.length - start) {
            return false;
        }
        int mismatch = Arrays.mismatch(name, start, start + length, name, parts[part], parts[part + 1]);
        steps -= mismatch < 0 ? length : mismatch;
        return mismatch < 0 && from(position + 1, start + length);
    }

    private boolean isAccepted() {
        steps -= name.length;
        for (int i = 0; i < placeholders.length; i++) {
            if (placeholders[i].isBucket()) {
                byte[] digits =
                        Integer.toString(placeholders[i].bucket(name, parts)).getBytes(US_ASCII);
                if (!Arrays.equals(name, places[2 * i], places[2 * i + 1], digits, 0, digits.length)) {
                    return false;
                }
            }
        }
        return accept.test(parts);
    }
}
