package dev.retag.proxy.fake;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An application's connection. A command is written as its words, divided by spaces. */
public final class FakeClient extends FakeSocket {
    private final ManualLoop loop;
    private final List<String> replies = new ArrayList<>();
    private final ReplyReader reader =
            new ReplyReader(Integer.MAX_VALUE, (bytes, from, to) -> replies.add(show(Reply.copyOf(bytes, from, to))));

    FakeClient(ManualLoop loop) {
        super(loop);
        this.loop = loop;
    }

    /** A reply in a short form, such as {@code [a, 1, nil]}. An error starts with a minus. */
    public static String show(Reply reply) {
        if (reply.isAggregate()) {
            return reply.items().stream().map(FakeClient::show).toList().toString();
        }
        return reply.isNil() ? "nil" : (reply.isError() ? "-" : "") + reply.text();
    }

    /** Pipelines the commands, and lets the proxy do what it can at once. */
    public FakeClient send(String... commands) {
        write(Stream.of(commands).map(command -> frame(command.split(" "))).collect(Collectors.joining()));
        loop.settle();
        return this;
    }

    /** One command whose words may hold spaces. */
    public FakeClient sendWords(String... words) {
        write(frame(words));
        loop.settle();
        return this;
    }

    private static String frame(String... words) {
        return Reply.strings(List.of(words)).toString();
    }

    /** The replies that have come since it was last asked, once a few milliseconds have passed. */
    public List<String> replies() {
        loop.pass(20);
        List<String> all = List.copyOf(replies);
        replies.clear();
        return all;
    }

    /** The replies to these commands, divided by {@code |}. */
    public String call(String... commands) {
        return String.join(" | ", send(commands).replies());
    }

    @Override
    void onPeerBytes(byte[] bytes) {
        reader.feed(bytes, bytes.length);
    }

    @Override
    void onPeerEnd() {}
}
