package dev.retag.it.lab;

import dev.retag.cli.local.LocalCluster;
import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.Route;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.names.Key;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;

/** A writer that asks the real client library for each name. */
final class Gated implements Workload.Naming {
    private final RedisClusterClient jedis;
    private final Gate gate;

    Gated(List<LabNode> nodes) {
        jedis = RedisClusterClient.builder()
                .nodes(nodes.stream()
                        .map(node -> new HostAndPort(LocalCluster.HOST, node.port()))
                        .collect(Collectors.toSet()))
                .clientConfig(DefaultJedisClientConfig.builder()
                        .user(LabNode.USER)
                        .password(LabNode.PASSWORD)
                        .build())
                .build();
        gate = Gate.join(
                JedisConnector.of(jedis),
                Orders.JOB,
                GateOptions.defaults().name("writer").maxWait(Waits.PATIENCE));
    }

    @Override
    public void run(Key oldName, Consumer<Key> operation) {
        try (Route route = gate.enter(oldName.bytes())) {
            operation.accept(Key.of(route.bytes(0)));
        }
    }

    @Override
    public void close() {
        gate.close();
        jedis.close();
    }
}
