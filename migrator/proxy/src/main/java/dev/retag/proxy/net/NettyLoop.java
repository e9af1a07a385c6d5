package dev.retag.proxy.net;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.Clusters;
import dev.retag.proxy.upstream.Endpoint;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.ResourceLeakDetector;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One thread with its sockets. */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome arrives as an event.
public final class NettyLoop extends Loop {
    static {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    private final EventLoopGroup thread;
    private final EventLoop events;
    private final Clusters clusters;
    private final byte[] scratch = new byte[64 * 1024];

    public NettyLoop(String name, Clusters clusters) {
        this.thread = Channels.thread(name);
        this.events = thread.next();
        this.clusters = clusters;
    }

    EventLoop events() {
        return events;
    }

    /** What every socket of this loop is read into. */
    byte[] scratch() {
        return scratch;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        if (!events.isShuttingDown()) {
            events.execute(task);
        }
    }

    @Override
    protected void schedule(long millis, Runnable task) {
        if (!events.isShuttingDown()) {
            events.schedule(task, millis, MILLISECONDS);
        }
    }

    @Override
    public <T> CompletableFuture<T> offLoop(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work).thenApplyAsync(result -> result, this::execute);
    }

    @Override
    public Transport dial(Node node, Transport.Listener listener) {
        NettyTransport transport = new NettyTransport(this);
        transport.listen(listener);
        Supplier<InetSocketAddress> resolve = () -> new InetSocketAddress(node.host(), node.port());
        if (NetUtil.createByteArrayFromIpAddressString(node.host()) != null) {
            execute(() -> connect(node, resolve.get(), transport, listener));
        } else {
            Futures.then(offLoop(resolve), address -> connect(node, address, transport, listener));
        }
        return transport;
    }

    private void connect(Node node, InetSocketAddress address, NettyTransport transport, Transport.Listener listener) {
        if (transport.isClosed() || address.isUnresolved()) {
            transport.close("the host name is unknown");
            return;
        }
        SocketChannel channel;
        try {
            channel = Channels.socket();
        } catch (ChannelException e) {
            transport.close("the proxy has no file descriptor left");
            return;
        }
        transport.attach(channel);
        Endpoint endpoint = clusters.endpoint(node.onTarget());
        if (endpoint.tls() != null) {
            String expected = requireNonNullElse(endpoint.serverName(), node.host());
            channel.pipeline()
                    .addLast(endpoint.tls().newHandler(PooledByteBufAllocator.DEFAULT, expected, node.port()));
        }
        new Bootstrap()
                .group(events)
                .channelFactory((ChannelFactory<SocketChannel>) () -> channel)
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(transport)
                .connect(address)
                .addListener(done -> {
                    if (done.isSuccess()) {
                        listener.onConnected();
                    } else {
                        transport.close(String.valueOf(done.cause().getMessage()));
                    }
                });
    }

    /** Closes its sockets and ends its thread. */
    public static void stop(List<NettyLoop> loops) {
        loops.stream()
                .map(loop -> loop.thread.shutdownGracefully(0, 1, SECONDS))
                .toList()
                .forEach(done -> done.awaitUninterruptibly());
    }
}
