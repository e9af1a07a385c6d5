package dev.retag.it.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.LabNode;
import dev.retag.it.lab.Orders;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** Each kind of operation through the proxy, with its keys renamed, beside the same call to a node. */
class ProxyOperationsBenchmark {
    private static final String PLAIN =
            "if redis.call('PTTL', KEYS[1]) < 0 then redis.call('SET', KEYS[1], 0, 'PX', 600000) end return redis.call('INCR', KEYS[1])";
    private static final String BUILDING = "return redis.call('INCR', KEYS[1] .. ':built')";
    private static final long MEASURED_NANOS = 700_000_000;

    @AutoClose
    final Bench bench = new Bench();

    private final Lab lab = bench.lab();

    private static String key(int order, String rest) {
        return Orders.oldName(order, rest).toString();
    }

    /** A hundred in flight, as a multiplexing client has. */
    private static void pipelined(Jedis redis, BiConsumer<Pipeline, Integer> command) {
        try (Pipeline pipeline = redis.pipelined()) {
            IntStream.range(0, 100).forEach(n -> command.accept(pipeline, n));
        }
    }

    /** The first round warms up. */
    private static double micros(Runnable operation) {
        Figures runs = new Figures();
        for (int run = -1; run < Bench.RUNS; run++) {
            long began = System.nanoTime();
            int count = 0;
            for (; System.nanoTime() - began < MEASURED_NANOS; count++) {
                operation.run();
            }
            if (run >= 0) {
                runs.add((System.nanoTime() - began) / 1e3 / count);
            }
        }
        return runs.median();
    }

    @Test
    void proxyOperations() throws Exception {
        int proxy = BenchServer.switched(bench).port();
        int node = lab.db().home(Orders.TAG).port();
        byte[] large = new byte[1 << 20];
        Map<String, Consumer<Jedis>> operations = new LinkedHashMap<>();
        operations.put("SET", redis -> redis.set(key(1, "a"), "x"));
        operations.put("MULTI of three", redis -> {
            try (Pipeline pipeline = redis.pipelined()) {
                pipeline.sendCommand(Protocol.Command.MULTI, new String[0]);
                IntStream.range(0, 3).forEach(n -> pipeline.sendCommand(Protocol.Command.INCR, key(1, "n" + n)));
                pipeline.sendCommand(Protocol.Command.EXEC, new String[0]);
            }
        });
        operations.put("Script on its KEYS", redis -> redis.eval(PLAIN, 1, key(1, "limit")));
        operations.put("Script that builds a name", redis -> redis.eval(BUILDING, 1, key(1, "limit")));
        operations.put("RPUSH and BLPOP", redis -> {
            redis.rpush(key(1, "queue"), "job");
            redis.blpop(1, key(1, "queue"));
        });
        operations.put("SET of 1 MB", redis -> redis.set(key(1, "large").getBytes(UTF_8), large));
        operations.put("GET of 1 MB", redis -> redis.get(key(1, "large").getBytes(UTF_8)));
        try (Jedis direct = new Jedis("127.0.0.1", node);
                Jedis proxied = new Jedis("127.0.0.1", proxy)) {
            operations.forEach((name, operation) ->
                    compare(name, micros(() -> operation.accept(direct)), micros(() -> operation.accept(proxied))));
        }
        compare("PUBLISH until it is heard", published(node), published(proxy));
    }

    private static void compare(String name, double direct, double proxied) {
        Figures.report(
                name + ", microseconds",
                "within 4 times the direct call",
                proxied <= 4 * direct,
                String.format(Locale.ROOT, "%.0f against %.0f direct", proxied, direct));
    }

    private static double published(int port) {
        Semaphore heard = new Semaphore(0);
        JedisPubSub listener = new JedisPubSub() {
            @Override
            public void onSubscribe(String channel, int count) {
                heard.release();
            }

            @Override
            public void onMessage(String channel, String message) {
                heard.release();
            }
        };
        try (Jedis subscriber = new Jedis("127.0.0.1", port);
                Jedis publisher = new Jedis("127.0.0.1", port)) {
            CompletableFuture<Void> listening =
                    CompletableFuture.runAsync(() -> subscriber.subscribe(listener, "news"));
            heard.acquireUninterruptibly();
            double micros = micros(() -> {
                publisher.publish("news", "x");
                heard.acquireUninterruptibly();
            });
            listener.unsubscribe();
            listening.join();
            return micros;
        }
    }

    /** Before the switch, so that both run on the same node. */
    @Test
    void proxyScripts() throws Exception {
        lab.seed(1);
        bench.retag("init");
        LabNode node = lab.db().home(Orders.TAG);
        try (Jedis direct = new Jedis("127.0.0.1", node.port());
                Jedis proxied = new Jedis("127.0.0.1", BenchServer.proxy(lab).port())) {
            for (String script : List.of(PLAIN, BUILDING)) {
                String sha = proxied.scriptLoad(script);
                direct.scriptLoad(script);
                for (Protocol.Command verb : List.of(Protocol.Command.EVALSHA, Protocol.Command.EVAL)) {
                    List<Double> costs = Stream.of(direct, proxied)
                            .map(redis -> {
                                Figures runs = new Figures();
                                for (int run = 0; run < 7; run++) {
                                    double before = BenchServer.cpuSeconds(node);
                                    IntStream.range(0, 300)
                                            .forEach(any -> pipelined(
                                                    redis,
                                                    (pipeline, n) -> pipeline.sendCommand(
                                                            verb,
                                                            verb == Protocol.Command.EVAL ? script : sha,
                                                            "1",
                                                            key(n, "limit"))));
                                    runs.add((BenchServer.cpuSeconds(node) - before) * 1e6 / 30_000);
                                }
                                return runs.median();
                            })
                            .toList();
                    Figures.report(
                            "The node's CPU microseconds for " + verb + " of a script "
                                    + (script.equals(PLAIN) ? "on its KEYS" : "that builds a name"),
                            script.equals(PLAIN) ? "within 1.3 times the direct call" : "none",
                            !script.equals(PLAIN) || costs.get(1) <= 1.3 * costs.get(0),
                            String.format(Locale.ROOT, "%.1f against %.1f direct", costs.get(1), costs.get(0)));
                }
            }
        }
    }

    @Test
    void proxyPipelines() throws Exception {
        lab.seed(1);
        bench.retag("run", "--full-speed", "--traffic", "off");
        try (Distance distance = new Distance(lab, Duration.ofMillis(2));
                Jedis redis = new Jedis("127.0.0.1", BenchServer.proxy(lab).port(), 60_000)) {
            Supplier<Long> rate =
                    () -> Math.round(1e8 / micros(() -> pipelined(redis, (pipeline, n) -> pipeline.incr(key(n, "n")))));
            long before = rate.get();
            assertThat(lab.attempt("cutover", "--full-speed").findings()).contains("pipeline-order");
            lab.plan(Orders.PLAN + "accept: [pipeline-order]\n");
            bench.retag("cutover", "--full-speed", "--max-hold", "10s");
            long ordered = rate.get();
            lab.plan(Orders.PLAN + "pipelines: unordered\n");
            bench.retag("cleanup", "--full-speed");
            bench.retag("migrate", "--full-speed");
            long unordered = rate.get();
            Figures.report(
                    "Writes a second on one connection with 100 in flight, 2 ms from the nodes",
                    "no slowdown with pipelines: unordered",
                    unordered > 0.9 * before,
                    before + " before the cutover, " + unordered + " after it, and " + ordered
                            + " where the order is kept");
        }
    }
}
