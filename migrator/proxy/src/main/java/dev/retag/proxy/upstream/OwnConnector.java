package dev.retag.proxy.upstream;

import dev.retag.client.connector.Connector;
import dev.retag.client.connector.ErrorReply;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The client library's blocking connections, made of the proxy's own. */
public final class OwnConnector implements Connector {
    private final Backend backend;
    private final Loop control;

    public OwnConnector(Backend backend) {
        this.backend = backend;
        this.control = backend.loop();
    }

    @Override
    public List<String> nodes() {
        return backend.topology().cluster(false).nodes().stream()
                .map(Node::toString)
                .toList();
    }

    @Override
    public Connector.Connection connect(String host, int port) {
        NodeConnection upstream = open(host, port, 2, push -> true);
        return new Connector.Connection() {
            @Override
            public List<String> call(String command, String... arguments) {
                List<String> words = Stream.concat(Stream.of(command), Stream.of(arguments))
                        .map(Request::utf8)
                        .toList();
                List<String> flat = new ArrayList<>();
                flatten(ask(upstream, Request.of(words)), flat);
                return flat;
            }

            @Override
            public void close() {
                discard(upstream);
            }
        };
    }

    @Override
    public Connector.Subscription subscribe(String host, int port, String channel, Runnable onMessage) {
        NodeConnection upstream = open(host, port, 3, push -> {
            boolean message = push.items().get(0).text().equals("message");
            if (message) {
                onMessage.run();
            }
            return message;
        });
        try {
            ask(upstream, Request.of("SUBSCRIBE", Request.utf8(channel)));
        } catch (RuntimeException e) {
            discard(upstream);
            throw e;
        }
        return new Connector.Subscription() {
            @Override
            public boolean isOpen() {
                return !upstream.isClosed();
            }

            @Override
            public void close() {
                discard(upstream);
            }
        };
    }

    @Override
    public void rediscover(String key) {
        backend.clusters().suspect(false);
    }

    private NodeConnection open(String host, int port, int protocol, Predicate<Reply> pushes) {
        Node node = backend.topology().dialled(new Node(false, host, port));
        NodeConnection upstream = CompletableFuture.supplyAsync(
                        () -> backend.connect(
                                node, backend.ownLogin(node, protocol), Purpose.of(Purpose.Kind.CONTROL, pushes)),
                        control::execute)
                .join();
        check(upstream, control.await(upstream::opened));
        return upstream;
    }

    private Reply ask(NodeConnection upstream, Request request) {
        return check(upstream, control.await(() -> upstream.ask(request)));
    }

    private static Reply check(NodeConnection upstream, Reply reply) {
        if (reply.isError()) {
            boolean answered = upstream.wasRefused() || !reply.isRefusal();
            throw answered ? new ErrorReply(reply.text()) : new IllegalStateException(reply.text());
        }
        return reply;
    }

    private void discard(NodeConnection upstream) {
        control.execute(() -> upstream.close("it is no longer needed"));
    }

    private static void flatten(Reply reply, List<String> words) {
        if (reply.isAggregate()) {
            reply.items().forEach(item -> flatten(item, words));
        } else if (!reply.isNil()) {
            words.add(reply.utf8());
        }
    }
}
