package dev.retag.proxy.fake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.proxy.io.Loop;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.resp.Output;
import java.util.Arrays;

/** The proxy's end of a connection. A subclass is the peer, and each side's bytes arrive in a later task. */
public abstract class FakeSocket implements Transport {
    private static final int READ_BYTES = 16 * 1024;

    private final Loop loop;
    private final Output output = new Output();
    private final Output input = new Output();
    private Listener listener;
    private Runnable whenSent;
    private boolean proxyReads = true;
    private boolean peerReads = true;
    private boolean inputEnds;
    private boolean closed;

    FakeSocket(Loop loop) {
        this.loop = loop;
    }

    /** What the proxy has sent. */
    abstract void onPeerBytes(byte[] bytes);

    /** The proxy will send no more. */
    abstract void onPeerEnd();

    final void listen(Listener events) {
        listener = events;
    }

    /** Sends the proxy these bytes, one for each character. */
    public final void write(String bytes) {
        input.write(bytes.getBytes(ISO_8859_1), 0, bytes.length());
        loop.execute(this::deliver);
    }

    /** The peer sends the end of its stream. */
    public final void endInput() {
        inputEnds = true;
        loop.execute(this::deliver);
    }

    /** While the peer does not read, the proxy's output stays with the proxy. */
    public final void setPeerReading(boolean reading) {
        peerReads = reading;
        if (reading && !closed) {
            flush();
            listener.onDrained();
        }
    }

    /** The bytes that the peer has sent and the proxy has not read. */
    public final long unread() {
        return input.size();
    }

    public final boolean isClosed() {
        return closed;
    }

    private void deliver() {
        if (closed || !proxyReads) {
            return;
        }
        if (input.size() > 0) {
            byte[] bytes = take(input, READ_BYTES);
            listener.onBytes(bytes, bytes.length);
            loop.execute(this::deliver);
        } else if (inputEnds) {
            inputEnds = false;
            listener.onEndOfInput();
        }
    }

    private static byte[] take(Output from, long limit) {
        byte[] all = new byte[(int) Math.min(limit, from.size())];
        int[] length = {0};
        from.take(limit, (bytes, start, end) -> {
            System.arraycopy(bytes, start, all, length[0], end - start);
            length[0] += end - start;
        });
        return Arrays.copyOf(all, length[0]);
    }

    @Override
    public final Output output() {
        return output;
    }

    @Override
    public final void flush() {
        if (closed) {
            output.clear();
        } else if (peerReads && output.size() > 0) {
            byte[] bytes = take(output, Long.MAX_VALUE);
            loop.execute(() -> onPeerBytes(bytes));
        }
        Runnable next = whenSent;
        if (next != null && output.size() == 0) {
            whenSent = null;
            next.run();
        }
    }

    @Override
    public final long unsentMemory() {
        return output.allocated();
    }

    @Override
    public final void setReading(boolean reading) {
        if (reading && !proxyReads) {
            loop.execute(this::deliver);
        }
        proxyReads = reading;
    }

    @Override
    public final void endOutput() {
        whenSent = () -> loop.execute(this::onPeerEnd);
        flush();
    }

    @Override
    public final void closeAfterWrites() {
        whenSent = this::close;
        flush();
    }

    /** Either side may close it. */
    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            output.clear();
            loop.execute(this::onPeerEnd);
            listener.onClosed("it was closed");
        }
    }
}
