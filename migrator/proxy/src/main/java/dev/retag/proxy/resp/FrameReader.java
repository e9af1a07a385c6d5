package dev.retag.proxy.resp;

import java.util.Arrays;

/**
 * Cuts a stream into frames. Whole frames are read in the caller's array, and only an unfinished one is copied, so an
 * idle connection holds no buffer. Subclasses keep their place in a frame between reads: no byte is scanned twice.
 */
abstract class FrameReader {
    static final int INCOMPLETE = -1;

    private static final byte[] NONE = {};

    private byte[] held = NONE;
    private int heldLength;

    /** Takes the next bytes of the stream. The array may be reused afterwards. */
    public final void feed(byte[] chunk, int length) {
        byte[] bytes = chunk;
        int end = length;
        if (heldLength > 0) {
            end += heldLength;
            if (end > held.length) {
                held = Arrays.copyOf(held, Math.max(end, (int) Math.min(4L * end, sizeHint(end))));
            }
            System.arraycopy(chunk, 0, held, heldLength, length);
            bytes = held;
        }
        int start = 0;
        for (int next; start < end && (next = consume(bytes, start, end)) != INCOMPLETE; ) {
            start = next;
        }
        if (start > 0 || heldLength == 0) {
            held = start == end ? NONE : Arrays.copyOfRange(bytes, start, end);
        }
        heldLength = end - start;
    }

    /** The memory that an unfinished frame takes. */
    public final int buffered() {
        return held.length;
    }

    /** How much room to make for an unfinished frame that has outgrown its buffer at this size. */
    long sizeHint(int size) {
        return size + size / 2L;
    }

    /** Reads on in the frame that begins at {@code start}. Gives the first byte still needed, or {@link #INCOMPLETE}. */
    abstract int consume(byte[] bytes, int start, int end);

    /** The position after the next line feed, or {@link #INCOMPLETE}. */
    static int lineEnd(byte[] bytes, int from, int end) {
        for (int at = from; at < end; at++) {
            if (bytes[at] == '\n') {
                return at + 1;
            }
        }
        return INCOMPLETE;
    }

    /** The number on a header line, such as {@code $12\r\n}; -1 for a null. */
    static int length(byte[] bytes, int line, int lineEnd) {
        int last = lineEnd - 2;
        if (last <= line + 1 || last > line + 11 || bytes[last] != '\r') {
            throw ProtocolException.invalidLength(bytes[line]);
        }
        if (last == line + 3 && bytes[line + 1] == '-' && bytes[line + 2] == '1') {
            return -1;
        }
        long value = 0;
        for (int at = line + 1; at < last; at++) {
            int digit = bytes[at] - '0';
            if (digit < 0 || digit > 9) {
                throw ProtocolException.invalidLength(bytes[line]);
            }
            value = value * 10 + digit;
        }
        // The server refuses a leading zero by closing the connection, which other clients may be sharing.
        if (value > Integer.MAX_VALUE || (bytes[line + 1] == '0' && last > line + 2)) {
            throw ProtocolException.invalidLength(bytes[line]);
        }
        return (int) value;
    }
}
