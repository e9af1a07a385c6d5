package dev.retag.proxy.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.proxy.io.Peer;
import dev.retag.proxy.io.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The port that applications connect to. It deals their connections out to the loops in turn. */
public final class Acceptor implements AutoCloseable {
    /** Serves one connection. It is called on the thread of the loop with this index. */
    public interface Sessions {
        Transport.Listener open(int loop, Transport transport, Peer peer);
    }

    private final Channel channel;
    private final CompletableFuture<Void> replaced = new CompletableFuture<>();

    /**
     * Throws {@link UncheckedIOException}, with the cause and the next step, if the address cannot be had.
     *
     * @param takeover whether to take the port from a proxy that has it
     */
    public Acceptor(
            InetSocketAddress address,
            boolean takeover,
            @Nullable SslContext tls,
            NettyLoop own,
            List<NettyLoop> loops,
            Sessions sessions) {
        SocketHandover asked = takeover && Channels.EPOLL ? new SocketHandover(own.events(), address) : null;
        Channel inherited = asked == null ? null : inherit(asked);
        Bootstrap bootstrap = new Bootstrap()
                .group(own.events())
                .channelFactory((ChannelFactory<Channel>) () -> inherited == null ? Channels.listener() : inherited)
                .option(ChannelOption.SO_REUSEADDR, true)
                .handler(new Dealer(tls, loops, sessions));
        ChannelFuture bound =
                (inherited == null ? bootstrap.bind(address) : bootstrap.register()).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            String cause = String.valueOf(bound.cause().getMessage());
            throw new UncheckedIOException(new IOException(cause + ". " + advice(cause, takeover)));
        }
        channel = bound.channel();
        if (Channels.EPOLL) {
            InetSocketAddress actual =
                    new InetSocketAddress(address.getAddress(), address().getPort());
            (inherited == null || asked == null ? new SocketHandover(own.events(), actual) : asked)
                    .onAccepting(channel, () -> replaced.complete(null));
        }
    }

    private static @Nullable Channel inherit(SocketHandover handover) {
        try {
            return handover.ask();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    new IOException(e.getMessage() + ". Stop that process, or give another --listen.", e));
        }
    }

    private static String advice(String cause, boolean takeover) {
        if (!cause.contains("in use")) {
            return "Give another --listen.";
        }
        if (!takeover) {
            return "Give another --listen, or --takeover to replace a proxy that has this one.";
        }
        return (Channels.EPOLL
                        ? "--takeover needs a proxy of release 0.3.0 or later there, with the same --listen, that no other is replacing."
                        : "--takeover needs Linux on x86-64 or arm64.")
                + " Stop what has the port, or give another --listen.";
    }

    /** Completes when a successor has the port, and this one accepts no more. */
    public CompletableFuture<Void> replaced() {
        return replaced;
    }

    private static final class Dealer extends ChannelInboundHandlerAdapter {
        private final @Nullable SslContext tls;
        private final List<NettyLoop> loops;
        private final Sessions sessions;
        private int turn;

        Dealer(@Nullable SslContext tls, List<NettyLoop> loops, Sessions sessions) {
            this.tls = tls;
            this.loops = loops;
            this.sessions = sessions;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A channel that cannot be registered is closed.
        public void channelRead(ChannelHandlerContext context, Object accepted) {
            SocketChannel socket = (SocketChannel) accepted;
            int index = turn;
            turn = (turn + 1) % loops.size();
            // A server runs what a client sent before it closed, so neither its end nor a failed write stops the
            // reading.
            socket.config()
                    .setAllocator(PooledByteBufAllocator.DEFAULT)
                    .setKeepAlive(true)
                    .setAllowHalfClosure(true)
                    .setAutoClose(false);
            socket.pipeline().addLast(new ChannelInitializer<SocketChannel>() {
                @Override
                protected void initChannel(SocketChannel registered) {
                    NettyTransport transport = new NettyTransport(loops.get(index));
                    transport.attach(socket);
                    if (tls != null) {
                        socket.pipeline().addLast(tls.newHandler(socket.alloc()));
                    }
                    socket.pipeline().addLast(transport);
                    Transport.Listener session = sessions.open(
                            index, transport, new Peer(socket.remoteAddress(), socket.localAddress(), tls != null));
                    transport.listen(session);
                    loops.get(index).execute(session::onConnected);
                }
            });
            loops.get(index).events().register(socket);
        }

        /** With no file descriptor left, accepting fails at once and for ever. So it rests a moment. */
        @Override
        @SuppressWarnings("FutureReturnValueIgnored")
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.channel().config().setAutoRead(false);
            context.executor().schedule(() -> context.channel().config().setAutoRead(true), 100, MILLISECONDS);
        }
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) channel.localAddress();
    }

    @Override
    public void close() {
        channel.close().awaitUninterruptibly();
    }
}
