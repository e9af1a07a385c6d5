package dev.retag.it.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.client.Gate;
import dev.retag.client.GateOptions;
import dev.retag.client.Route;
import dev.retag.client.connector.JedisConnector;
import dev.retag.client.connector.LettuceConnector;
import dev.retag.client.connector.RedissonConnector;
import dev.retag.client.names.Key;
import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.Waits;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import redis.clients.jedis.RedisClusterClient;

/** The three libraries write through real cutovers, and each checks every reply against its own count. */
class LiveCutoverIT {
    @AutoClose
    final Lab lab = Lab.open();

    private final List<Counter> counters = new ArrayList<>();
    private volatile boolean stopping;

    private record Counter(Key oldName, AtomicLong acknowledged, CompletableFuture<Void> writer) {}

    private static String name(String order) {
        return "{tenant:42}:order:" + order + ":count";
    }

    private void count(Key oldName, LongSupplier increment) {
        AtomicLong acknowledged = new AtomicLong();
        Runnable write = () -> {
            while (!stopping) {
                assertThat(increment.getAsLong()).as("%s", oldName).isEqualTo(acknowledged.incrementAndGet());
                Waits.pause(2);
            }
        };
        counters.add(new Counter(
                oldName, acknowledged, CompletableFuture.runAsync(write, task -> new Thread(task).start())));
    }

    private void awaitWrites() {
        for (Counter counter : counters) {
            long before = counter.acknowledged().get();
            Waits.until(
                    "writes to " + counter.oldName(),
                    () -> counter.writer().isDone() || counter.acknowledged().get() > before + 10);
        }
    }

    private void startRedisson() {
        RedissonClient redisson = Applications.redisson(lab);
        Gate gate = Applications.join(lab, RedissonConnector.of(redisson));
        count(
                Key.of(name("r1")),
                () -> gate.call(name("r1"), live -> redisson.getAtomicLong(live).incrementAndGet()));
        count(
                Key.of(name("r2")),
                () -> gate.<Long>callAsync(
                                name("r2"), live -> redisson.getAtomicLong(live).incrementAndGetAsync())
                        .toCompletableFuture()
                        .join());
    }

    private void startJedis() {
        RedisClusterClient jedis = Applications.jedis(lab);
        Gate gate = Applications.join(lab, JedisConnector.of(jedis));
        byte[] binary = name("\u00ff\0").getBytes(ISO_8859_1);
        count(Key.of(binary), () -> gate.<Long>call(binary, jedis::incr));
        count(Key.of(name("j")), () -> {
            try (Route route = gate.enter(name("j"), name("j") + ":shadow")) {
                String both = "redis.call('INCR', KEYS[1]) return redis.call('INCR', KEYS[2])";
                return (Long) jedis.eval(both, List.of(route.names()), List.of());
            }
        });
    }

    private void startLettuce() {
        io.lettuce.core.cluster.RedisClusterClient lettuce = Applications.lettuce(lab);
        StatefulRedisClusterConnection<String, String> connection = lettuce.connect();
        Gate gate = Applications.join(lab, LettuceConnector.of(lettuce, RedisURI.create(lab.url())));
        count(Key.of(name("l1")), () -> gate.<Long>call(name("l1"), connection.sync()::incr));
        count(
                Key.of(name("l2")),
                () -> gate.<Long>callAsync(name("l2"), connection.async()::incr)
                        .toCompletableFuture()
                        .join());
    }

    @Test
    void noLibraryLosesAWriteThroughCutoverRollbackAndCutover() {
        lab.seed(20);
        lab.follow("--full-speed");
        startRedisson();
        startJedis();
        startLettuce();
        lab.own(() -> stopping = true);

        for (String verb : List.of("cutover", "rollback", "cutover")) {
            awaitWrites();
            lab.retag(verb, "--min-clients", 3, "--max-hold", "20s", "--full-speed");
        }
        lab.retag("cleanup", "--full-speed");
        awaitWrites();
        stopping = true;

        for (Counter counter : counters) {
            counter.writer().join();
            assertThat(lab.db().number("GET", Orders.renamed(counter.oldName())))
                    .isEqualTo(counter.acknowledged().get());
        }
        assertThat(lab.oracle().keys(Orders.OLD_NAMES)).isEmpty();
    }

    @Test
    void aClientFollowsItsKeysToAnotherClusterAndBack() {
        try (Lab other = Lab.open()) {
            lab.seed(20);
            lab.retag("run", "--target-url", other.url(), "--full-speed");
            RedisClusterClient source = Applications.jedis(lab);
            RedisClusterClient target = Applications.jedis(other);
            Gate gate = lab.own(Gate.join(
                    JedisConnector.of(source),
                    Orders.JOB,
                    GateOptions.defaults().followTarget()));
            count(Key.of(name("t")), () -> {
                try (Route route = gate.enter(name("t"))) {
                    return route.pick(0, source, target).incr(route.name());
                }
            });
            lab.own(() -> stopping = true);

            for (String verb : List.of("cutover", "rollback", "cutover")) {
                awaitWrites();
                lab.retag(verb, "--target-url", other.url(), "--max-hold", "20s", "--full-speed");
            }
            awaitWrites();
            stopping = true;

            counters.get(0).writer().join();
            assertThat(other.db().number("GET", Orders.newName("t", "count")))
                    .isEqualTo(counters.get(0).acknowledged().get());
            assertThat(lab.copies()).isZero();
        }
    }
}
