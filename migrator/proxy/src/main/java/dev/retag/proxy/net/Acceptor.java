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
import org.jspecify.annotations.Nullable;

/** The port that applications connect to. It deals their connections out to the loops in turn. */
public final class Acceptor implements AutoCloseable {
    /** Serves one connection. It is called on the thread of the loop with this index. */
    public interface Sessions {
        Transport.Listener open(int loop, Transport transport, Peer peer);
    }

    private final Channel channel;

    /** Throws {@link UncheckedIOException} if the address cannot be bound. */
    public Acceptor(
            InetSocketAddress address,
            @Nullable SslContext tls,
            NettyLoop own,
            List<NettyLoop> loops,
            Sessions sessions) {
        ChannelFuture bound = new Bootstrap()
                .group(own.events())
                .channelFactory((ChannelFactory<Channel>) Channels::listener)
                .option(ChannelOption.SO_REUSEADDR, true)
                .handler(new Dealer(tls, loops, sessions))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new UncheckedIOException(new IOException(bound.cause().getMessage()));
        }
        channel = bound.channel();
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
