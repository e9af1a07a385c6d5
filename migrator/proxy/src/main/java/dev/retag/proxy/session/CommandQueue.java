package dev.retag.proxy.session;

import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.ProtocolException;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.resp.RequestReader;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The commands that a client has sent and that have not been started. Past a little, they wait unparsed. */
final class CommandQueue {
    private static final int MAX_PARSED_BYTES = 1 << 20;

    private final RequestReader reader;
    private final ArrayDeque<Request> parsed = new ArrayDeque<>(2);
    private final Output unparsed = new Output();
    private long parsedBytes;
    private @Nullable String protocolError;

    CommandQueue(int maxCommandBytes) {
        reader = new RequestReader(maxCommandBytes, request -> {
            parsedBytes += request.weight();
            parsed.add(request);
        });
    }

    void add(byte[] bytes, int length) {
        if (isFull()) {
            unparsed.write(bytes, 0, length);
        } else {
            parse(bytes, length);
        }
    }

    private void parse(byte[] bytes, int length) {
        try {
            if (protocolError == null) {
                reader.feed(bytes, length);
            }
        } catch (ProtocolException e) {
            protocolError = e.getMessage();
        }
    }

    @Nullable
    Request next() {
        while (parsed.isEmpty() && unparsed.size() > 0) {
            unparsed.take(64 * 1024, (bytes, from, to) -> parse(Arrays.copyOfRange(bytes, from, to), to - from));
        }
        Request request = parsed.poll();
        parsedBytes -= request == null ? 0 : request.weight();
        return request;
    }

    /** What was wrong with the bytes after the last command, if anything. */
    @Nullable
    String protocolError() {
        return protocolError;
    }

    boolean isFull() {
        return parsedBytes > MAX_PARSED_BYTES || unparsed.size() > 0;
    }

    boolean isEmpty() {
        return parsed.isEmpty() && unparsed.size() == 0;
    }

    boolean isBetweenCommands() {
        return isEmpty() && reader.buffered() == 0;
    }

    long weight() {
        return parsedBytes + unparsed.allocated() + reader.buffered();
    }

    void clear() {
        parsed.clear();
        unparsed.clear();
        parsedBytes = 0;
    }
}
