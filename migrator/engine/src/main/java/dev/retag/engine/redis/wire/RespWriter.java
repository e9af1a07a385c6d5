package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Encodes commands into one growing buffer. */
final class RespWriter {
    /** Nearly every length is short, and dividing by ten for each would cost more than copying the word. */
    private static final byte[][] DIGITS =
            IntStream.range(0, 256).mapToObj(RespWriter::digits).toArray(byte[][]::new);

    private byte[] buffer;
    private int length;

    RespWriter(int capacity) {
        buffer = new byte[capacity];
    }

    void array(int count) {
        reserve(16);
        length = header('*', count);
    }

    void bulk(byte[] bytes) {
        reserve(bytes.length + 18);
        int at = header('$', bytes.length);
        System.arraycopy(bytes, 0, buffer, at, bytes.length);
        length = endLine(buffer, at + bytes.length);
    }

    byte[] buffer() {
        return buffer;
    }

    int length() {
        return length;
    }

    byte[] toBytes() {
        return Arrays.copyOf(buffer, length);
    }

    /** Returns where it ends. */
    private int header(char type, int number) {
        byte[] out = buffer;
        int at = length;
        out[at++] = (byte) type;
        for (byte digit : number < DIGITS.length ? DIGITS[number] : digits(number)) {
            out[at++] = digit;
        }
        return endLine(out, at);
    }

    private static byte[] digits(int number) {
        return Integer.toString(number).getBytes(US_ASCII);
    }

    private static int endLine(byte[] out, int at) {
        out[at] = '\r';
        out[at + 1] = '\n';
        return at + 2;
    }

    private void reserve(int more) {
        if (length + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(length + more, 2 * buffer.length));
        }
    }
}
