package dev.retag.proxy.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Reads a client's commands. It is as strict as the server, because what it passes goes down shared connections. */
public final class RequestReader extends FrameReader {
    public static final int MAX_ARGUMENTS = 1024 * 1024;

    private static final int MAX_INLINE = 64 * 1024;
    private static final int MAX_HEADER = 16;
    private static final int[] NO_SPANS = {};

    private final int maxBytes;
    private final Consumer<Request> requests;

    private int scanned;
    private int expected;
    private int found;
    private int awaited;
    private int[] spans = NO_SPANS;

    public RequestReader(int maxBytes, Consumer<Request> requests) {
        this.maxBytes = maxBytes;
        this.requests = requests;
    }

    @Override
    int consume(byte[] bytes, int start, int end) {
        if (bytes[start] != '*') {
            return inline(bytes, start, end);
        }
        if (expected == 0) {
            int next = header(bytes, start, end);
            if (next == INCOMPLETE) {
                return INCOMPLETE;
            }
            int count = bytes[start + 1] == '-' ? 0 : length(bytes, start, next);
            if (count <= 0) {
                return next;
            }
            if (count > MAX_ARGUMENTS) {
                throw new ProtocolException(
                        "invalid multibulk length: a command may have " + MAX_ARGUMENTS + " arguments at most");
            }
            expected = count;
            scanned = next - start;
            spans = new int[2 * Math.min(count, 64)];
        }
        while (found < expected) {
            if (!argument(bytes, start, end)) {
                return INCOMPLETE;
            }
        }
        int stop = start + scanned;
        Request request = new Request(Arrays.copyOfRange(bytes, start, stop), spans, expected);
        scanned = 0;
        expected = 0;
        found = 0;
        awaited = 0;
        spans = NO_SPANS;
        requests.accept(request);
        return stop;
    }

    private boolean argument(byte[] bytes, int start, int end) {
        int line = start + scanned;
        if (line < end && bytes[line] != '$') {
            throw new ProtocolException("expected '$', got '" + (char) (bytes[line] & 0xff) + "'");
        }
        int value = header(bytes, line, end);
        if (value == INCOMPLETE) {
            return false;
        }
        int length = length(bytes, line, value);
        if (length < 0) {
            throw ProtocolException.invalidLength(bytes[line]);
        }
        if ((long) value - start + length > maxBytes) {
            throw new ProtocolException("invalid bulk length: a command may have " + maxBytes
                    + " bytes at most. Give the proxy a larger heap");
        }
        int stop = value + length;
        if (stop + 2 > end) {
            awaited = stop + 2 - start;
            return false;
        }
        if (bytes[stop] != '\r' || bytes[stop + 1] != '\n') {
            throw new ProtocolException("a bulk string is longer than its length says");
        }
        if (2 * found == spans.length) {
            spans = Arrays.copyOf(spans, 2 * Math.min(expected, 2 * found));
        }
        spans[2 * found] = value - start;
        spans[2 * found + 1] = stop - start;
        found++;
        scanned = stop + 2 - start;
        return true;
    }

    /** Enough for the argument that is arriving, and the few that usually follow it. */
    @Override
    long sizeHint(int size) {
        return awaited > 2L * size ? awaited + 1024L : super.sizeHint(size);
    }

    private static int header(byte[] bytes, int line, int end) {
        int next = lineEnd(bytes, line, Math.min(end, line + MAX_HEADER));
        if (next == INCOMPLETE && end >= line + MAX_HEADER) {
            throw ProtocolException.invalidLength(bytes[line]);
        }
        return next;
    }

    /** A line of words, as typed into telnet or sent by a load balancer's health check. */
    private int inline(byte[] bytes, int start, int end) {
        int next = lineEnd(bytes, start + scanned, Math.min(end, start + MAX_INLINE));
        if (next == INCOMPLETE) {
            scanned = end - start;
            if (scanned >= MAX_INLINE) {
                throw new ProtocolException("too big inline request");
            }
            return INCOMPLETE;
        }
        scanned = 0;
        List<String> words = InlineCommand.split(new String(bytes, start, next - start, ISO_8859_1));
        if (!words.isEmpty()) {
            requests.accept(Request.of(words));
        }
        return next;
    }
}
