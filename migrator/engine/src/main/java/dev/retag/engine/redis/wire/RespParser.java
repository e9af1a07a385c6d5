package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decodes RESP2 and RESP3 from bytes as they arrive, looking at each byte once. */
final class RespParser {
    private static final int LONGEST_STRING = 64 << 20;
    private static final int LONGEST_LINE = 16 << 20;
    private static final byte[] NOTHING = new byte[0];

    /** Receives each whole reply. A push is one that no command asked for. */
    interface Listener {
        void accept(ServerReply reply, boolean push);
    }

    private static final class OpenList {
        final ServerReply[] items;
        final boolean push;
        final @Nullable OpenList parent;
        int filled;

        OpenList(int size, boolean push, @Nullable OpenList parent) {
            this.items = new ServerReply[size];
            this.push = push;
            this.parent = parent;
        }
    }

    private final Listener listener;
    private final ByteArrayOutputStream brokenLine = new ByteArrayOutputStream();
    private boolean lineIsBroken;
    private @Nullable OpenList open;
    private byte[] string = NOTHING;
    private long stringLength = -1;
    private long stringRead;

    RespParser(Listener listener) {
        this.listener = listener;
    }

    void feed(byte[] input, int length) {
        int at = 0;
        while (at < length) {
            at = stringLength >= 0 ? readString(input, at, length) : readLine(input, at, length);
        }
    }

    private int readString(byte[] input, int at, int length) {
        int taken = (int) Math.min(length - at, stringLength + 2 - stringRead);
        if (stringRead < string.length) {
            System.arraycopy(input, at, string, (int) stringRead, (int) Math.min(taken, string.length - stringRead));
        }
        stringRead += taken;
        if (stringRead == stringLength + 2) {
            ServerReply reply = stringLength > LONGEST_STRING ? ServerReply.TOO_LONG : ServerReply.ofBytes(string);
            string = NOTHING;
            stringLength = -1;
            complete(reply);
        }
        return at + taken;
    }

    private int readLine(byte[] input, int at, int length) {
        int end = at;
        while (end < length && input[end] != '\n') {
            end++;
        }
        if (end == length) {
            brokenLine.write(input, at, length - at);
            lineIsBroken = true;
            if (brokenLine.size() > LONGEST_LINE) {
                throw notRedis();
            }
            return length;
        }
        if (!lineIsBroken) {
            parse(input, at, end - 1);
        } else {
            brokenLine.write(input, at, end - at);
            byte[] line = brokenLine.toByteArray();
            brokenLine.reset();
            lineIsBroken = false;
            parse(line, 0, line.length - 1);
        }
        return end + 1;
    }

    private void parse(byte[] line, int from, int to) {
        if (to <= from) {
            throw notRedis();
        }
        switch (line[from]) {
            case '$', '=' -> beginString(number(line, from + 1, to));
            case ':' -> complete(ServerReply.ofNumber(number(line, from + 1, to)));
            case '*', '~' -> beginList(number(line, from + 1, to), false);
            case '%' -> beginList(2 * number(line, from + 1, to), false);
            case '>' -> beginList(number(line, from + 1, to), true);
            case '+', ',', '(', '#' -> complete(ServerReply.ofBytes(Arrays.copyOfRange(line, from + 1, to)));
            case '-' -> complete(ServerReply.ofError(new String(line, from + 1, to - from - 1, UTF_8)));
            case '_' -> complete(ServerReply.NIL);
            default -> throw notRedis();
        }
    }

    private void beginString(long length) {
        if (length < 0) {
            complete(ServerReply.NIL);
        } else {
            string = length > LONGEST_STRING ? NOTHING : new byte[(int) length];
            stringLength = length;
            stringRead = 0;
        }
    }

    private void beginList(long size, boolean push) {
        if (size > 0) {
            open = new OpenList(Math.toIntExact(size), push, open);
        } else {
            complete(size < 0 ? ServerReply.NIL : ServerReply.ofItems(new ServerReply[0]));
        }
    }

    private void complete(ServerReply element) {
        ServerReply reply = element;
        boolean push = false;
        for (OpenList list = open; list != null; list = open) {
            list.items[list.filled++] = reply;
            if (list.filled < list.items.length) {
                return;
            }
            reply = ServerReply.ofItems(list.items);
            push = list.push;
            open = list.parent;
        }
        listener.accept(reply, push);
    }

    private static long number(byte[] line, int from, int to) {
        boolean negative = line[from] == '-';
        long number = 0;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            number = number * 10 + (line[at] - '0');
        }
        return negative ? -number : number;
    }

    private static IllegalStateException notRedis() {
        return new IllegalStateException("the reply is not in the Redis protocol");
    }
}
