package dev.retag.proxy.net;

import static java.util.Objects.requireNonNull;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.ProtocolException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A socket. Netty is handed one buffer at a time, and the rest waits in the {@link Output}, so the memory of a peer that
 * does not read is known exactly. The outcome of each call arrives as an event, so nobody needs its future.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class NettyTransport extends ChannelInboundHandlerAdapter implements Transport {
    private static final int LARGEST_WRITE = 256 * 1024;
    private static final long LAST_WRITES_MS = 5_000;

    private final NettyLoop loop;
    private final Output output = new Output();
    private @Nullable Listener listener;
    private @Nullable SocketChannel channel;
    private @Nullable Runnable whenSent;
    private int inNetty;
    private boolean flushing;
    private boolean closed;

    NettyTransport(NettyLoop loop) {
        this.loop = loop;
    }

    void listen(Listener events) {
        listener = events;
    }

    void attach(SocketChannel socket) {
        channel = socket;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public Output output() {
        return output;
    }

    @Override
    public void flush() {
        SocketChannel socket = channel;
        if (socket == null || flushing) {
            return;
        }
        flushing = true;
        try {
            while (output.size() > 0 && inNetty == 0) {
                writeOneBuffer(socket);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            exceptionCaught(e);
        } finally {
            flushing = false;
        }
        Runnable next = whenSent;
        if (next != null && output.size() == 0 && inNetty == 0) {
            whenSent = null;
            next.run();
        }
    }

    private void writeOneBuffer(SocketChannel socket) {
        if (closed || socket.unsafe().outboundBuffer() == null) {
            output.clear();
            return;
        }
        int length = (int) Math.min(output.size(), LARGEST_WRITE);
        ByteBuf buffer = socket.alloc().directBuffer(length);
        output.take(length, (bytes, from, to) -> buffer.writeBytes(bytes, from, to - from));
        socket.writeAndFlush(buffer, socket.voidPromise());
        ChannelOutboundBuffer queued = socket.unsafe().outboundBuffer();
        if (queued != null && !queued.isEmpty()) {
            inNetty = length;
            socket.writeAndFlush(Unpooled.EMPTY_BUFFER)
                    .addListener(sent -> loop.execute(() -> {
                        inNetty = 0;
                        flush();
                        if (!closed) {
                            requireNonNull(listener).onDrained();
                        }
                    }));
        }
    }

    @Override
    public long unsentMemory() {
        return output.allocated() + inNetty;
    }

    @Override
    public void setReading(boolean reading) {
        if (channel != null && channel.config().isAutoRead() != reading) {
            channel.config().setAutoRead(reading);
        }
    }

    @Override
    public void endOutput() {
        whenSent = () -> requireNonNull(channel).shutdownOutput();
        flush();
    }

    /** A peer that takes nothing for a few seconds is not waited for. */
    @Override
    public void closeAfterWrites() {
        // Corked, the last reply and the end arrive in one segment, before the client can send again and get a reset.
        if (channel instanceof EpollSocketChannel socket && socket.isActive() && output.size() > 0) {
            socket.config().setTcpCork(true);
        }
        whenSent = this::close;
        flush();
        if (!closed) {
            long unsent = output.size();
            loop.after(LAST_WRITES_MS, () -> {
                if (output.size() < unsent) {
                    closeAfterWrites();
                } else {
                    close();
                }
            });
        }
    }

    @Override
    public void close() {
        close("the proxy closed it");
    }

    void close(String why) {
        if (closed) {
            return;
        }
        closed = true;
        output.clear();
        if (channel != null && channel.isRegistered()) {
            channel.close();
        } else if (channel != null) {
            channel.unsafe().closeForcibly();
        }
        requireNonNull(listener).onClosed(why);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            byte[] scratch = loop.scratch();
            while (bytes.isReadable() && !closed) {
                int length = Math.min(scratch.length, bytes.readableBytes());
                bytes.readBytes(scratch, 0, length);
                requireNonNull(listener).onBytes(scratch, length);
            }
        } finally {
            bytes.release();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            requireNonNull(listener).onEndOfInput();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close("the peer closed it");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        exceptionCaught(cause);
    }

    /** After a failed write, a client's socket may still hold commands that it sent before it closed. */
    private void exceptionCaught(Throwable cause) {
        boolean expected =
                cause instanceof IOException || cause instanceof DecoderException || cause instanceof ProtocolException;
        if (!expected) {
            Futures.logBug(cause);
        }
        if (cause instanceof IOException
                && channel != null
                && channel.isOpen()
                && channel.isOutputShutdown()
                && !channel.isInputShutdown()) {
            setReading(true);
        } else {
            close(expected ? String.valueOf(cause.getMessage()) : "an internal error");
        }
    }
}
