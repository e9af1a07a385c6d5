package dev.retag.it.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.retag.client.names.Key;
import dev.retag.it.lab.Waits;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.route.Naming;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plain connection that shows replies exactly as they came. */
final class Wire implements AutoCloseable {
    private final Socket socket;
    private final ArrayDeque<Reply> replies = new ArrayDeque<>();
    private final ReplyReader reader =
            new ReplyReader(Integer.MAX_VALUE, (bytes, from, to) -> replies.add(Reply.copyOf(bytes, from, to)));
    private final byte[] chunk = new byte[16 * 1024];

    Wire(int port) {
        this(io(() -> new Socket("127.0.0.1", port)));
    }

    Wire(Socket socket) {
        this.socket = socket;
        io(() -> {
            socket.setSoTimeout((int) Waits.PATIENCE.toMillis() / 2);
            socket.setTcpNoDelay(true);
            return socket;
        });
    }

    interface Io<T> {
        T run() throws IOException;
    }

    static <T> T io(Io<T> action) {
        try {
            return action.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Strings have one character for each byte. */
    static String frame(List<?> words) {
        StringBuilder frame = new StringBuilder("*" + words.size() + "\r\n");
        for (Object word : words) {
            String text = word instanceof Key key ? Naming.text(key) : word.toString();
            frame.append('$').append(text.length()).append("\r\n").append(text).append("\r\n");
        }
        return frame.toString();
    }

    Wire write(String bytes) {
        return io(() -> {
            socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
            return this;
        });
    }

    Wire send(Object... words) {
        return write(frame(List.of(words)));
    }

    Reply read() {
        while (replies.isEmpty()) {
            int length = io(() -> socket.getInputStream().read(chunk));
            if (length < 0) {
                throw new UncheckedIOException(new EOFException("the connection was closed"));
            }
            reader.feed(chunk, length);
        }
        return replies.remove();
    }

    /** The next reply in a short form, such as {@code [a, 1, nil]}; an error starts with a minus. */
    String next() {
        return show(read());
    }

    String call(Object... words) {
        return send(words).next();
    }

    List<Reply> pipeline(List<? extends List<?>> commands) {
        write(commands.stream().map(Wire::frame).collect(Collectors.joining()));
        return commands.stream().map(command -> read()).toList();
    }

    /** Pipelines commands whose words are divided by spaces, and gives the last reply. */
    String last(String... commands) {
        return show(pipeline(Stream.of(commands)
                        .map(command -> List.of(command.split(" ")))
                        .toList())
                .get(commands.length - 1));
    }

    static String show(Reply reply) {
        if (reply.isAggregate()) {
            return reply.items().stream().map(Wire::show).toList().toString();
        }
        return reply.isNil() ? "nil" : (reply.isError() ? "-" : "") + reply.text();
    }

    /** Reads until the other side closes. */
    void awaitClose() {
        assertThatThrownBy(() -> Stream.generate(this::read).forEach(reply -> {}))
                .cause()
                .isNotInstanceOf(SocketTimeoutException.class);
    }

    @Override
    public void close() {
        io(() -> {
            socket.close();
            return socket;
        });
    }
}
