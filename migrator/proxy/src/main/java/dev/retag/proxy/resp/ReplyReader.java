package dev.retag.proxy.resp;

import org.jspecify.annotations.Nullable;

/** Finds where each of a server's replies ends. It only counts the values still owed, so nesting costs no stack. */
public final class ReplyReader extends FrameReader {
    /** How much of an unfinished reply is kept before it is offered as a stream. */
    static final int STREAM_FROM = 64 * 1024;

    private final int maxBytes;
    private final Receiver replies;
    private long scanned;
    private long owed = 1;
    private boolean offered;
    private Receiver.@Nullable Pieces pieces;

    /** A reply of more than {@code maxBytes} that is not taken as a stream is skipped, and fails. */
    public ReplyReader(int maxBytes, Receiver replies) {
        this.maxBytes = maxBytes;
        this.replies = replies;
    }

    @Override
    int consume(byte[] bytes, int start, int end) {
        scan(bytes, start, end);
        int stop = start + (int) Math.min(scanned, end - start);
        boolean whole = owed == 0 && scanned <= end - start;
        Receiver.Pieces stream = pieces;
        if (stream != null) {
            stream.more(bytes, start, stop);
        } else if (scanned > maxBytes && (whole || offered)) {
            stream = skipping();
        } else if (!whole && !offered && stop - start >= Math.min(STREAM_FROM, maxBytes)) {
            offered = true;
            stream = replies.stream(bytes, start, stop);
        }
        if (!whole) {
            pieces = stream;
            scanned -= stream == null ? 0 : stop - start;
            return stream == null || stop == start ? INCOMPLETE : stop;
        }
        scanned = 0;
        owed = 1;
        offered = false;
        pieces = null;
        if (stream == null) {
            replies.accept(bytes, start, stop);
        } else {
            stream.end();
        }
        return stop;
    }

    private void scan(byte[] bytes, int start, int end) {
        while (owed > 0 && start + scanned < end) {
            int line = (int) (start + scanned);
            int next = lineEnd(bytes, line, end);
            if (next == INCOMPLETE) {
                if (end - line > maxBytes) {
                    throw new ProtocolException("a line of the reply has no end");
                }
                return;
            }
            owed += children(bytes, line, next) - 1;
            scanned = next - start + payload(bytes, line, next);
        }
    }

    private Receiver.Pieces skipping() {
        return new Receiver.Pieces() {
            @Override
            public void more(byte[] bytes, int from, int to) {}

            @Override
            public void end() {
                replies.fail(tooLarge(maxBytes));
            }
        };
    }

    public static Reply tooLarge(int maxBytes) {
        return Reply.refusal(
                "TOOLARGE",
                "the command ran, but its reply has more than " + maxBytes
                        + " bytes and must be mapped as a whole. Read less at a time, or give the proxy a larger heap");
    }

    /** How many values belong to the one that starts on this line. An attribute also owes the value it describes. */
    static long children(byte[] bytes, int line, int lineEnd) {
        return switch (bytes[line]) {
            case '+', '-', ':', '$', '=', '!', '_', ',', '#', '(' -> 0;
            case '*', '~', '>' -> Math.max(0, length(bytes, line, lineEnd));
            case '%' -> 2L * Math.max(0, length(bytes, line, lineEnd));
            case '|' -> 2L * Math.max(0, length(bytes, line, lineEnd)) + 1;
            default -> throw new ProtocolException("the reply is not RESP");
        };
    }

    /** How many bytes of a string follow this line. */
    static long payload(byte[] bytes, int line, int lineEnd) {
        byte type = bytes[line];
        int length = type == '$' || type == '=' || type == '!' ? length(bytes, line, lineEnd) : -1;
        return length < 0 ? 0 : length + 2L;
    }
}
