package dev.retag.client.connector;

import io.netty.channel.Channel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.redisson.Redisson;
import org.redisson.api.NodeType;
import org.redisson.api.RedissonClient;
import org.redisson.client.BaseRedisPubSubListener;
import org.redisson.client.ChannelName;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisException;
import org.redisson.client.RedisPubSubConnection;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.ObjectListReplayDecoder;
import org.redisson.connection.ConnectionManager;
import org.redisson.misc.RedisURI;

/**
 * Reaches the gate with the settings of a Redisson client. It uses the low-level connections, because the high-level
 * API resends on time-out, applies the name mapper and cannot keep a WAIT on the socket of the command before it.
 */
public final class RedissonConnector implements Connector {
    private final ConnectionManager manager;

    private RedissonConnector(ConnectionManager manager) {
        this.manager = manager;
    }

    /** For the client that {@code Redisson.create} returned. */
    public static Connector of(RedissonClient client) {
        if (!(client instanceof Redisson redisson)) {
            throw new IllegalArgumentException("Pass the client that Redisson.create returned, not a "
                    + client.getClass().getName() + " that wraps it.");
        }
        return new RedissonConnector(redisson.getCommandExecutor().getConnectionManager());
    }

    private List<RedisClientConfig> primaries() {
        return manager.getEntrySet().stream()
                .map(entry -> entry.getClient().getConfig())
                .toList();
    }

    @Override
    public List<String> nodes() {
        return primaries().stream().map(node -> address(node.getAddress())).toList();
    }

    private static String address(RedisURI uri) {
        return uri.getHost() + ":" + uri.getPort();
    }

    @Override
    public void rediscover(String key) {
        // Redisson rescans the cluster on its own timer, and connect() needs no entry for the node.
    }

    /** Opens a client for one node, and shuts it down again if {@code use} fails. */
    private <T> T withClient(String host, int port, Function<RedisClient, T> use) {
        RedisClientConfig model = primaries().get(0);
        RedisURI uri = nodes().contains(host + ":" + port)
                ? new RedisURI(model.getAddress().getScheme(), host, port)
                : manager.getServiceManager().toURI(model.getAddress().getScheme(), host, Integer.toString(port));
        RedisClient client = manager.createClient(NodeType.MASTER, uri, model.getSslHostname());
        try {
            return use.apply(client);
        } catch (RuntimeException e) {
            shutDown(client);
            throw e;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on when the socket is gone.
    private static void shutDown(RedisClient client) {
        client.shutdownAsync();
    }

    @Override
    public Connection connect(String host, int port) {
        return withClient(host, port, client -> new NodeConnection(client.connect()));
    }

    @Override
    public Subscription subscribe(String host, int port, String channel, Runnable onMessage) {
        return withClient(host, port, client -> {
            RedisPubSubConnection connection = client.connectPubSub();
            ChannelName name = new ChannelName(channel);
            connection.addListener(name, new BaseRedisPubSubListener() {
                @Override
                public void onMessage(CharSequence from, Object message) {
                    onMessage.run();
                }
            });
            CompletableFuture<Void> subscribed = new CompletableFuture<>();
            connection.subscribe(subscribed, StringCodec.INSTANCE, name).addListener(sent -> subscribed.complete(null));
            Replies.await(subscribed);
            return new NodeConnection(connection);
        });
    }

    /** Redisson reconnects silently, so this watches the first socket and counts as lost when that one is. */
    private static final class NodeConnection implements Connection, Subscription {
        private final RedisConnection connection;
        private final Channel socket;

        NodeConnection(RedisConnection connection) {
            this.connection = connection;
            this.socket = connection.getChannel();
        }

        @Override
        public boolean isOpen() {
            return socket.isActive();
        }

        @Override
        public List<String> call(String command, String... arguments) {
            checkSameSocket();
            try {
                RedisCommand<List<Object>> type = new RedisCommand<>(command, new ObjectListReplayDecoder<>());
                Object reply = Replies.await(connection.<List<Object>, Object>async(
                        TIMEOUT.toMillis(), StringCodec.INSTANCE, type, (Object[]) arguments));
                checkSameSocket();
                return Replies.flat(reply);
            } catch (RedisRedirectException e) {
                String code = e instanceof RedisAskException ? "ASK " : "MOVED ";
                throw new ErrorReply(code + e.getSlot() + " " + address(e.getUrl()));
            } catch (RedisConnectionException | RedisTimeoutException e) {
                throw e;
            } catch (RedisException e) {
                checkSameSocket();
                throw new ErrorReply(String.valueOf(e.getMessage()).split("\\. channel:", 2)[0]);
            }
        }

        private void checkSameSocket() {
            if (!isOpen()) {
                throw new RedisConnectionException("the connection was lost");
            }
        }

        @Override
        public void close() {
            shutDown(connection.getRedisClient());
        }
    }
}
