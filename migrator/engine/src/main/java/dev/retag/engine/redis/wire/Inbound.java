package dev.retag.engine.redis.wire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands a connection's replies to the pipelines that wait for them. It stands in for Redisson's decoder, which loses
 * errors inside EXEC, quotes arguments in its messages and takes quadratic time on long replies.
 */
final class Inbound extends ChannelInboundHandlerAdapter {
    /** A pipeline that was sent. */
    static final class Pending {
        final CompletableFuture<List<ServerReply>> replies = new CompletableFuture<>();
        private final ServerReply[] received;
        private int count;

        Pending(int size) {
            received = new ServerReply[size];
        }
    }

    private final Queue<Pending> waiting = new ConcurrentLinkedQueue<>();
    private final RespParser parser = new RespParser(this::deliver);
    private final byte[] scratch = new byte[16 << 10];
    private volatile Consumer<ServerReply> unasked = reply -> {};
    private volatile long lastHeard = System.nanoTime();
    private volatile @Nullable Throwable failure;

    Pending expect(int replies) {
        Pending pending = new Pending(replies);
        waiting.add(pending);
        if (failure != null) {
            fail(failure);
        }
        return pending;
    }

    void onUnasked(Consumer<ServerReply> listener) {
        unasked = listener;
    }

    long lastHeard() {
        return lastHeard;
    }

    boolean hasFailed() {
        return failure != null;
    }

    void fail(Throwable cause) {
        Throwable first = failure == null ? cause : failure;
        failure = first;
        waiting.forEach(pending -> pending.replies.completeExceptionally(first));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf input = (ByteBuf) message;
        try {
            lastHeard = System.nanoTime();
            while (input.isReadable()) {
                int length = Math.min(input.readableBytes(), scratch.length);
                input.readBytes(scratch, 0, length);
                parser.feed(scratch, length);
            }
        } finally {
            input.release();
        }
    }

    private void deliver(ServerReply reply, boolean push) {
        Pending head = waiting.peek();
        // RESP3 confirms SUBSCRIBE with a push.
        if (head == null || (push && !reply.items().get(0).text().equals("subscribe"))) {
            unasked.accept(reply);
            return;
        }
        head.received[head.count++] = reply;
        if (head.count == head.received.length) {
            waiting.remove();
            head.replies.complete(Arrays.asList(head.received));
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail(new IOException("the connection was closed"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
        var unused = context.close();
    }
}
