package dev.retag.proxy.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.DomainSocketReadMode;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a listening socket from a proxy to its successor. Both then hold the same socket, with one accept queue, so no
 * connection is refused or left behind, as it would be with SO_REUSEPORT.
 *
 * <p>They meet at a Unix socket in Linux's abstract namespace, which like a port belongs to the network namespace and
 * ends with its process. The earlier proxy sends the descriptor. The successor accepts on it, and then sends a byte.
 * Only then does the earlier one close its own, so a successor that fails changes nothing. Each checks the other's user.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel that fails is closed, which the other side sees.
final class SocketHandover {
    private static final Logger LOG = LoggerFactory.getLogger(SocketHandover.class);
    private static final long PATIENCE_SECONDS = 10;
    private static final long RETRY_MS = 250;

    private final EventLoop loop;
    private final DomainSocketAddress name;
    private volatile @Nullable Channel predecessor;

    // On the loop.
    private @Nullable Channel offer;
    private @Nullable Channel successor;

    /** The name has a version, for the day that the steps change. */
    SocketHandover(EventLoop loop, InetSocketAddress address) {
        this.loop = loop;
        this.name = new DomainSocketAddress(
                "\0retag-proxy/1/" + address.getAddress().getHostAddress() + ":" + address.getPort());
    }

    /** The socket of the proxy that has this address; null if there is none, or it is leaving already. */
    @Nullable
    ServerChannel ask() throws IOException {
        CompletableFuture<FileDescriptor> received = new CompletableFuture<>();
        ChannelFuture connected = new Bootstrap()
                .group(loop)
                .channelFactory((ChannelFactory<Channel>) EpollDomainSocketChannel::new)
                .option(EpollChannelOption.DOMAIN_SOCKET_READ_MODE, DomainSocketReadMode.FILE_DESCRIPTORS)
                .option(EpollChannelOption.AUTO_READ, false)
                .handler(new Closing() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object descriptor) {
                        received.complete((FileDescriptor) descriptor);
                    }
                })
                .connect(name)
                .awaitUninterruptibly();
        if (!connected.isSuccess()) {
            return null;
        }
        Channel channel = connected.channel();
        CompletableFuture<Boolean> answered = received.thenApply(descriptor -> true);
        channel.closeFuture().addListener(closed -> answered.complete(true));
        try {
            if (!isSameUser(channel)) {
                throw new IOException("the process that has it belongs to another user");
            }
            channel.config().setAutoRead(true);
            if (!answered.completeOnTimeout(false, PATIENCE_SECONDS, SECONDS).join()) {
                throw new IOException("the proxy that has it did not answer in " + PATIENCE_SECONDS + " s");
            }
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        predecessor = channel;
        return received.isDone() ? new EpollServerSocketChannel(received.join().intValue()) : null;
    }

    /** Dismisses the predecessor, if there is one, and offers the socket to a successor for as long as it is open. */
    void onAccepting(Channel listener, Runnable replaced) {
        Channel earlier = predecessor;
        if (earlier != null) {
            earlier.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {1}));
            earlier.closeFuture().awaitUninterruptibly(PATIENCE_SECONDS, SECONDS);
        }
        listener.closeFuture().addListener(closed -> withdraw());
        if (!offer(listener, new Giver(listener, replaced))
                .awaitUninterruptibly()
                .isSuccess()) {
            LOG.warn("--takeover cannot replace this proxy while another process has the Unix socket @{}", path());
        }
    }

    private String path() {
        return name.path().substring(1);
    }

    private ChannelFuture offer(Channel listener, Giver giver) {
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channelFactory((ChannelFactory<ServerChannel>) EpollServerDomainSocketChannel::new)
                .childHandler(giver)
                .bind(name);
        return bound.addListener(done -> {
            offer = bound.channel();
            if (!listener.isOpen()) {
                withdraw();
            } else if (!done.isSuccess()) {
                loop.schedule(() -> offer(listener, giver), RETRY_MS, MILLISECONDS);
            }
        });
    }

    /** The name goes first: the successor takes it as soon as its connection ends. */
    private void withdraw() {
        if (offer != null) {
            offer.close();
        }
        if (successor != null) {
            successor.close();
        }
    }

    @ChannelHandler.Sharable
    private final class Giver extends Closing {
        private final Channel listener;
        private final Runnable replaced;

        Giver(Channel listener, Runnable replaced) {
            this.listener = listener;
            this.replaced = replaced;
        }

        /** One at a time, or two successors would share the port. */
        @Override
        public void channelActive(ChannelHandlerContext context) throws IOException {
            if (listener.isOpen() && (successor == null || !successor.isOpen()) && isSameUser(context.channel())) {
                successor = context.channel();
                context.writeAndFlush(((UnixChannel) listener).fd());
            } else {
                context.close();
            }
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ReferenceCountUtil.release(message);
            if (context.channel().equals(successor)) {
                listener.close();
                replaced.run();
            }
        }
    }

    private static class Closing extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("A takeover was broken off", cause);
            context.close();
        }
    }

    /** Java's own UnixSystem gives 0 for a user who is not in /etc/passwd, as is usual in a container. */
    private static boolean isSameUser(Channel channel) throws IOException {
        String peer = Integer.toUnsignedString(
                ((EpollDomainSocketChannel) channel).peerCredentials().uid());
        return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
                .anyMatch(line -> line.matches("Uid:\\s+\\d+\\s+" + peer + "\\s.*"));
    }
}
