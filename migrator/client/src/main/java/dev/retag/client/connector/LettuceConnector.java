package dev.retag.client.connector;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.pubsub.StatefulRedisClusterPubSubConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.List;

/** Reaches the gate with the settings of a Lettuce cluster client, on connections of its own. */
public final class LettuceConnector implements Connector {
    private final RedisClusterClient client;

    private LettuceConnector(RedisClusterClient client) {
        this.client = client;
    }

    /** For a {@code RedisClusterClient}. */
    public static Connector of(RedisClusterClient client) {
        return new LettuceConnector(client);
    }

    @Override
    public List<String> nodes() {
        return client.getPartitions().stream()
                .map(node -> node.getUri().getHost() + ":" + node.getUri().getPort())
                .toList();
    }

    @Override
    public void rediscover(String key) {
        Replies.await(client.refreshPartitionsAsync().toCompletableFuture());
    }

    @Override
    public Connection connect(String host, int port) {
        StatefulRedisClusterConnection<String, String> cluster = client.connect(StringCodec.UTF8);
        try {
            NodeConnection connection = new NodeConnection(cluster, cluster.getConnection(host, port));
            connection.node.addListener(connection);
            return connection;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    @Override
    public Subscription subscribe(String host, int port, String channel, Runnable onMessage) {
        StatefulRedisClusterPubSubConnection<String, String> cluster = client.connectPubSub(StringCodec.UTF8);
        try {
            StatefulRedisPubSubConnection<String, String> node = cluster.getConnection(host, port);
            node.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String name, String message) {
                    onMessage.run();
                }
            });
            Replies.await(node.async().subscribe(channel));
            return new Subscription() {
                @Override
                public boolean isOpen() {
                    return node.isOpen();
                }

                @Override
                public void close() {
                    cluster.close();
                }
            };
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** Lettuce reconnects and resends silently, and a WAIT on a new socket would succeed and prove nothing. */
    private static final class NodeConnection implements Connection, RedisConnectionStateListener {
        private final StatefulRedisClusterConnection<String, String> cluster;
        private final StatefulRedisConnection<String, String> node;
        private volatile boolean lost;

        NodeConnection(
                StatefulRedisClusterConnection<String, String> cluster, StatefulRedisConnection<String, String> node) {
            this.cluster = cluster;
            this.node = node;
        }

        @Override
        public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
            lost = true;
        }

        @Override
        public List<String> call(String command, String... arguments) {
            checkSameSocket();
            CommandArgs<String, String> words = new CommandArgs<>(StringCodec.UTF8).addValues(arguments);
            try {
                List<Object> reply = Replies.await(node.async()
                        .dispatch(CommandType.valueOf(command), new NestedMultiOutput<>(StringCodec.UTF8), words));
                checkSameSocket();
                return Replies.flat(reply);
            } catch (RedisCommandExecutionException e) {
                throw new ErrorReply(String.valueOf(e.getMessage()));
            }
        }

        private void checkSameSocket() {
            if (lost) {
                throw new RedisConnectionException("the connection was lost");
            }
        }

        @Override
        public void close() {
            cluster.close();
        }
    }
}
