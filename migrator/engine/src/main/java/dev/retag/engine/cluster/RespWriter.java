package dev.retag.engine.cluster;

import java.util.Arrays;

/** Encodes commands into one growing buffer. */
final class RespWriter {
    private byte[] buffer;
    private int length;

    RespWriter(int capacity) {
        buffer = new byte[capacity];
    }

    void array(int count) {
        reserve(16);
        header('*', count);
    }

    void bulk(byte[] bytes) {
        reserve(bytes.length + 18);
        header('$', bytes.length);
        System.arraycopy(bytes, 0, buffer, length, bytes.length);
        length += bytes.length;
        endLine();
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

    private void header(char type, int number) {
        buffer[length++] = (byte) type;
        int digits = 1;
        for (int rest = number / 10; rest > 0; rest /= 10) {
            digits++;
        }
        int rest = number;
        for (int at = length + digits - 1; at >= length; at--) {
            buffer[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += digits;
        endLine();
    }

    private void endLine() {
        buffer[length++] = '\r';
        buffer[length++] = '\n';
    }

    private void reserve(int more) {
        if (length + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(length + more, 2 * buffer.length));
        }
    }
}
