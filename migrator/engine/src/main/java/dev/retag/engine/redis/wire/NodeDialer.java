package dev.retag.engine.redis.wire;

import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.HashedWheelTimer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;

/** Opens and authenticates connections with Redisson's low-level client. */
public final class NodeDialer implements AutoCloseable {
    private final Stop stop;
    private final ServerClocks clocks;
    private final Access access;
    private final @Nullable SslContext tls;
    private final EventLoopGroup loop;
    private final HashedWheelTimer timer;
    private final Set<String> loggedInAt = ConcurrentHashMap.newKeySet();

    public NodeDialer(Access access, Stop stop, ServerClocks clocks) {
        this.stop = stop;
        this.clocks = clocks;
        this.access = access;
        this.tls = access.tls() ? Tls.context(access) : null;
        ThreadFactory threads = new DefaultThreadFactory("retag-io", true);
        this.loop = new MultiThreadIoEventLoopGroup(1, threads, NioIoHandler.newFactory());
        this.timer = new HashedWheelTimer(threads);
    }

    public Link dial(ServerNode node) {
        String name = Objects.requireNonNullElse(access.serverName(), node.host());
        try {
            return dial(node, name);
        } catch (TransientFault e) {
            // Nodes often announce bare addresses while sharing one certificate, made out to the name in the URL.
            if (access.serverName() == null && !name.equals(access.host()) && Tls.rejectedCertificate(e)) {
                return dial(node, access.host());
            }
            throw e;
        }
    }

    private Link dial(ServerNode node, String certifiedName) {
        RedisConnection connection = await(node, client(node).connectAsync());
        Inbound inbound = new Inbound();
        Link link = new Link(node, connection, inbound, access.timeout(), stop, clocks);
        try {
            Channel channel = connection.getChannel();
            // In a job, Netty's default allocator makes a new buffer for each pipeline.
            channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
            SslHandler handshake = tls == null ? null : tls.newHandler(channel.alloc(), certifiedName, node.port());
            await(node, loop.submit(() -> takeOver(channel.pipeline(), handshake, inbound)));
            if (handshake != null) {
                await(node, handshake.handshakeFuture());
            }
            greet(link);
            return link;
        } catch (RuntimeException e) {
            link.close();
            throw e;
        }
    }

    /** A client for each connection, because a client resolves its host only once and a name can move. */
    private RedisClient client(ServerNode node) {
        return RedisClient.create(new RedisClientConfig()
                .setAddress("redis://" + node.address())
                .setGroup(loop)
                .setExecutor(loop)
                .setTimer(timer)
                .setResolverGroup(DefaultAddressResolverGroup.INSTANCE)
                .setConnectTimeout((int) access.timeout().toMillis())
                .setPingConnectionInterval(0)
                .setTcpNoDelay(true)
                .setKeepAlive(true));
    }

    /** Redisson's own handlers go: they reconnect in silence, which would turn tracking off unnoticed. */
    private static void takeOver(ChannelPipeline pipeline, @Nullable SslHandler handshake, Inbound inbound) {
        while (pipeline.first() != null) {
            pipeline.removeFirst();
        }
        if (handshake != null) {
            pipeline.addLast(handshake);
        }
        pipeline.addLast(inbound);
        if (!pipeline.channel().isActive()) {
            inbound.fail(new IOException("the connection was closed"));
        }
    }

    private void greet(Link link) {
        List<Command> greeting = new ArrayList<>();
        String password = access.password();
        if (access.user() != null) {
            greeting.add(Command.of("AUTH", access.user(), Objects.requireNonNullElse(password, "")));
        } else if (password != null) {
            greeting.add(Command.of("AUTH", password));
        }
        // These two are courtesies, which an older or restricted server may refuse.
        greeting.add(Command.of("CLIENT", "SETNAME", "retag"));
        greeting.add(Command.of("CLIENT", "NO-TOUCH", "ON"));
        if (access.database() != 0) {
            greeting.add(Command.of("SELECT", access.database()));
        }
        List<ServerReply> replies = link.callAll(greeting);
        checkLogin(link, replies.get(0));
        if (access.database() != 0) {
            checkDatabase(link, replies.get(replies.size() - 1));
        }
        loggedInAt.add(link.node().address());
    }

    private void checkDatabase(Link link, ServerReply selected) {
        if (selected.isError("ERR")) {
            throw RetagException.failed(link.node() + " has no database " + access.database() + " (" + selected.error()
                    + "). A cluster has more than database 0 only on Valkey 9 with cluster-databases set. Correct the"
                    + " number in the URL.");
        }
        link.served(List.of(selected)).get(0).orThrow();
    }

    /** Whether a connection to this address has ever been opened and logged in. */
    public boolean hasReached(ServerNode node) {
        return loggedInAt.contains(node.address());
    }

    private void checkLogin(Link link, ServerReply first) {
        if (first.isError("NOAUTH")) {
            throw RetagException.failed(link.node() + " needs a password. Set RETAG_PASSWORD or give --password-file,"
                    + " with --user for an ACL user.");
        }
        if (first.isError("WRONGPASS") && hasReached(link.node())) {
            // A password and its file do not change at the same instant.
            throw TransientFault.outage(link.node() + " no longer accepts the password; renew its file", null);
        }
        if (first.isError("WRONGPASS")) {
            throw RetagException.failed(link.node() + " refused the login: wrong password or user, or the user is"
                    + " disabled. Check --user and the password.");
        }
        if (first.error().startsWith("ERR AUTH")) {
            throw RetagException.failed(
                    link.node() + " has no password for its default user. Leave the password out, or give --user.");
        }
        if (first.isError("DENIED")) {
            throw RetagException.failed(link.node() + " is in protected mode. Give it a password, or run retag there.");
        }
    }

    private <T> T await(ServerNode node, Future<T> future) {
        try {
            return future.get(access.timeout().toMillis() + 500, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw TransientFault.outage(node + ": no answer", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw TransientFault.outage(node + ": interrupted", e);
        } catch (ExecutionException e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            throw TransientFault.outage(node + ": " + Objects.requireNonNullElse(root.getMessage(), root), e);
        }
    }

    @Override
    public void close() {
        timer.stop();
        var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
