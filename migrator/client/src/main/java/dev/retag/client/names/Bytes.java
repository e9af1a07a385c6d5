package dev.retag.client.names;

import java.util.Arrays;

/** Searches in byte arrays, with no allocation. */
final class Bytes {
    private Bytes() {}

    static int indexOf(byte[] bytes, char wanted, int from, int to) {
        for (int i = from; i < to; i++) {
            if (bytes[i] == wanted) {
                return i;
            }
        }
        return -1;
    }

    /** Whether {@code part} stands in {@code bytes} at {@code at}; false for any position out of range. */
    static boolean standsAt(byte[] bytes, int at, byte[] part) {
        int length = part.length;
        return at >= 0
                && length <= bytes.length - at
                && (length == 0 || (bytes[at] == part[0] && Arrays.equals(bytes, at, at + length, part, 0, length)));
    }
}
