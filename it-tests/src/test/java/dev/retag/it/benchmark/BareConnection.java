package dev.retag.it.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;

/** A blocking RESP connection on loopback that costs its client as little as possible, for {@link BareJob}. */
final class BareConnection {
    private final Socket socket;
    private final InputStream in;
    private final byte[] received = new byte[64 << 10];
    private byte[] unsent = new byte[64 << 10];
    private int unsentLength;
    private int position;
    private int limit;

    BareConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        in = socket.getInputStream();
    }

    static byte[] word(Object text) {
        return text.toString().getBytes(US_ASCII);
    }

    /** Begins a command of this many words. */
    BareConnection command(int words) {
        header('*', words, 0);
        return this;
    }

    BareConnection add(byte[] word) {
        header('$', word.length, word.length + 2);
        System.arraycopy(word, 0, unsent, unsentLength, word.length);
        unsentLength += word.length;
        endLine();
        return this;
    }

    /** Queues a command of plain words. */
    BareConnection queue(Object... words) {
        command(words.length);
        for (Object word : words) {
            add(word(word));
        }
        return this;
    }

    BareConnection flush() throws IOException {
        socket.getOutputStream().write(unsent, 0, unsentLength);
        unsentLength = 0;
        return this;
    }

    /** The next reply: null, a Long, a byte[] or an Object[]. */
    Object read() throws IOException {
        int type = next();
        if (type == '+' || type == '-') {
            StringBuilder line = new StringBuilder();
            for (int letter = next(); letter != '\n'; letter = next()) {
                line.append((char) letter);
            }
            if (type == '-') {
                throw new IOException(line.toString());
            }
            return word(line.toString().strip());
        }
        long number = number();
        if (type == ':') {
            return number;
        }
        if (number < 0) {
            return null;
        }
        if (type == '$') {
            return string((int) number);
        }
        Object[] items = new Object[(int) number];
        for (int i = 0; i < items.length; i++) {
            items[i] = read();
        }
        return items;
    }

    void skip(int replies) throws IOException {
        for (int i = 0; i < replies; i++) {
            read();
        }
    }

    private byte[] string(int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int filled = 0; filled < length; ) {
            fill();
            int part = Math.min(length - filled, limit - position);
            System.arraycopy(received, position, bytes, filled, part);
            position += part;
            filled += part;
        }
        next();
        next();
        return bytes;
    }

    private long number() throws IOException {
        long number = 0;
        int sign = 1;
        for (int letter = next(); letter != '\r'; letter = next()) {
            if (letter == '-') {
                sign = -1;
            } else {
                number = 10 * number + letter - '0';
            }
        }
        next();
        return sign * number;
    }

    private int next() throws IOException {
        if (position == limit) {
            fill();
        }
        return received[position++];
    }

    private void fill() throws IOException {
        if (position == limit) {
            position = 0;
            limit = in.read(received);
            if (limit < 0) {
                throw new EOFException();
            }
        }
    }

    private void header(char type, int number, int following) {
        if (unsentLength + following + 16 > unsent.length) {
            unsent = Arrays.copyOf(unsent, 2 * (unsentLength + following + 16));
        }
        unsent[unsentLength++] = (byte) type;
        digits(number);
        endLine();
    }

    private void digits(int number) {
        if (number > 9) {
            digits(number / 10);
        }
        unsent[unsentLength++] = (byte) ('0' + number % 10);
    }

    private void endLine() {
        unsent[unsentLength++] = '\r';
        unsent[unsentLength++] = '\n';
    }
}
