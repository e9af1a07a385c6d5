package dev.retag.proxy.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.redis.ReplyTree;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A whole reply, as its frame. It is taken apart one level at a time, so what is not changed keeps its bytes. */
public final class Reply implements ReplyTree {
    public static final Reply OK = simple("OK");
    public static final Reply NOTHING = new Reply(new byte[0]);

    private final byte[] frame;

    private final boolean own;

    private Reply(byte[] frame) {
        this(frame, false);
    }

    private Reply(byte[] frame, boolean own) {
        this.frame = frame;
        this.own = own;
    }

    public static Reply copyOf(byte[] bytes, int from, int to) {
        return new Reply(Arrays.copyOfRange(bytes, from, to));
    }

    /** Text that is RESP already. */
    public static Reply raw(String text) {
        return new Reply(text.getBytes(ISO_8859_1));
    }

    public static Reply simple(String text) {
        return raw("+" + text + "\r\n");
    }

    public static Reply error(String text) {
        return raw("-" + text.replace('\r', ' ').replace('\n', ' ') + "\r\n");
    }

    /** An error that is the proxy's own, and says so. */
    public static Reply refusal(String why) {
        return refusal("ERR", why);
    }

    public static Reply refusal(String code, String why) {
        return new Reply(error(code + " retag proxy: " + why).frame, true);
    }

    public static Reply integer(long value) {
        return raw(":" + value + "\r\n");
    }

    public static Reply bulk(String text) {
        return raw("$" + text.length() + "\r\n" + text + "\r\n");
    }

    public static Reply nil(int protocol) {
        return raw(protocol == 3 ? "_\r\n" : "$-1\r\n");
    }

    public static Reply nilArray(int protocol) {
        return raw(protocol == 3 ? "_\r\n" : "*-1\r\n");
    }

    /** Lines for people, as INFO gives them. */
    public static Reply verbatim(int protocol, String text) {
        return protocol == 3 ? raw("=" + (text.length() + 4) + "\r\ntxt:" + text + "\r\n") : bulk(text);
    }

    public static Reply array(Reply... items) {
        return array(List.of(items));
    }

    public static Reply array(List<Reply> items) {
        return join("*" + items.size() + "\r\n", items);
    }

    public static Reply strings(Collection<String> items) {
        return array(items.stream().map(Reply::bulk).toList());
    }

    /** Takes keys and values in turn. */
    public static Reply map(int protocol, Reply... items) {
        return protocol == 3 ? join("%" + items.length / 2 + "\r\n", List.of(items)) : array(items);
    }

    public static Reply push(int protocol, Reply... items) {
        return protocol == 3 ? join(">" + items.length + "\r\n", List.of(items)) : array(items);
    }

    /** Several replies to one command, as SUBSCRIBE gives. */
    public static Reply sequence(List<Reply> replies) {
        return join("", replies);
    }

    private static Reply join(String header, List<Reply> items) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(header.getBytes(ISO_8859_1));
        items.forEach(item -> out.writeBytes(item.frame));
        return new Reply(out.toByteArray());
    }

    public int size() {
        return frame.length;
    }

    @Override
    public String error() {
        return isError() ? text() : "";
    }

    @Override
    public byte[] bytes() {
        return text().getBytes(ISO_8859_1);
    }

    @Override
    public String raw() {
        return text();
    }

    @Override
    public boolean isError() {
        return frame.length > 0 && (frame[0] == '-' || frame[0] == '!');
    }

    public boolean isError(String start) {
        return isError() && text().startsWith(start);
    }

    /** Whether the proxy made this error, and no node. */
    public boolean isRefusal() {
        return own;
    }

    @Override
    public boolean isNil() {
        return frame[0] == '_' || ((frame[0] == '$' || frame[0] == '*') && frame[1] == '-');
    }

    public boolean isString() {
        return frame.length > 0 && frame[0] == '$' && !isNil();
    }

    public boolean isStatus() {
        return frame[0] == '+';
    }

    public boolean isMap() {
        return frame[0] == '%';
    }

    public boolean isAggregate() {
        return !isNil() && "*%~>".indexOf(frame[0]) >= 0;
    }

    /** A string, number or error, with one character for each byte; empty for anything else. */
    @Override
    public String text() {
        if (frame.length == 0 || isNil() || isAggregate()) {
            return "";
        }
        int from = "$=!".indexOf(frame[0]) < 0 ? 1 : afterLine(0) + (frame[0] == '=' ? "txt:".length() : 0);
        return new String(frame, from, frame.length - 2 - from, ISO_8859_1);
    }

    @Override
    public long number() {
        return Long.parseLong(text());
    }

    /** The values of an aggregate, a map's keys and values in turn; none for anything else. */
    @Override
    public List<Reply> items() {
        List<Reply> items = new ArrayList<>();
        for (int at = isAggregate() ? afterLine(0) : frame.length; at < frame.length; ) {
            int from = at;
            for (long owed = 1; owed > 0; owed--) {
                int next = afterLine(at);
                owed += ReplyReader.children(frame, at, next);
                at = next + (int) ReplyReader.payload(frame, at, next);
            }
            items.add(copyOf(frame, from, at));
        }
        return items;
    }

    /** A map, or its RESP2 form, by key. */
    public Map<String, Reply> fields() {
        List<Reply> items = items();
        Map<String, Reply> fields = new LinkedHashMap<>();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(items.get(i).text(), items.get(i + 1));
        }
        return fields;
    }

    /** The same kind of aggregate, with as many other values. */
    public Reply withItems(List<Reply> items) {
        return join(new String(frame, 0, afterLine(0), ISO_8859_1), items);
    }

    /** With every string, number and error put through the function, down to this depth. */
    public Reply withLeaves(int depth, UnaryOperator<Reply> change) {
        if (!isAggregate()) {
            return change.apply(this);
        }
        return depth == 0
                ? this
                : withItems(items().stream()
                        .map(item -> item.withLeaves(depth - 1, change))
                        .toList());
    }

    /** The first error, or else what the replies come to. */
    public static Reply merge(List<Reply> replies, Function<List<Reply>, Reply> merge) {
        return replies.stream().filter(Reply::isError).findFirst().orElseGet(() -> merge.apply(replies));
    }

    public static Reply sum(List<Reply> replies) {
        return merge(
                replies, all -> integer(all.stream().mapToLong(Reply::number).sum()));
    }

    private int afterLine(int at) {
        return FrameReader.lineEnd(frame, at, frame.length);
    }

    public void sendTo(Receiver receiver) {
        receiver.accept(frame, 0, frame.length);
    }

    /** The frame itself. It may hold values, so it is not for logs. */
    @Override
    public String toString() {
        return new String(frame, ISO_8859_1);
    }

    /** The text of a string that retag has stored as UTF-8. */
    public String utf8() {
        return new String(text().getBytes(ISO_8859_1), UTF_8);
    }
}
