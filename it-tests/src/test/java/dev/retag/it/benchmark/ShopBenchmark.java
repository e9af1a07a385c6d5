package dev.retag.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.retag.it.lab.Lab;
import dev.retag.it.lab.Orders;
import dev.retag.it.lab.ShopBooks;
import dev.retag.it.lab.Waits;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Transaction;

/** The shop whose script and transaction use keys of several tags: on its node, behind the proxy, and split. */
class ShopBenchmark {
    private static final int CLERKS = 16;
    private static final int ONE_TAG_SALES = 40_000;
    private static final Duration MEASURED = Duration.ofSeconds(Integer.getInteger("benchmark.seconds", 8));
    private static final Duration WARM_UP = Duration.ofSeconds(25);
    private static final Duration ROUND_TRIP = Duration.ofMillis(10);

    @AutoClose
    final Bench bench = new Bench();

    private final Lab lab = bench.lab();
    private volatile int port;

    @Test
    void shop() throws Exception {
        lab.plan(ShopBooks.PLAN);
        lab.seed(10);
        port = lab.db().home(Orders.TAG).port();
        measure("on its own node");
        bench.retag("run", "--full-speed", "--traffic", "off");
        port = BenchServer.proxy(lab).port();
        measure("behind the proxy");
        bench.retag("cutover", "--full-speed", "--max-hold", "10s");
        measure("split");
    }

    private void measure(String where) {
        try (ShopBooks shop = new ShopBooks(() -> port, CLERKS, 0)) {
            Waits.pause(WARM_UP.toMillis());
            shop.takeLatencies();
            List<Double> before = nodeSeconds();
            Waits.pause(MEASURED.toMillis());
            Histogram turns = shop.takeLatencies();
            List<Double> after = nodeSeconds();
            shop.expectBalanced();
            Figures.report(
                    "The shop " + where,
                    "no error",
                    shop.errors().isEmpty(),
                    String.format(
                            Locale.ROOT,
                            "%d sales a second, p99 %.1f ms; each node's CPU microseconds a sale: %s",
                            turns.getTotalCount() / MEASURED.toSeconds(),
                            turns.getValueAtPercentile(99) / 1e3,
                            IntStream.range(0, before.size())
                                    .mapToObj(i ->
                                            Math.round((after.get(i) - before.get(i)) * 1e6 / turns.getTotalCount()))
                                    .toList()));
        }
        lab.db()
                .primaries()
                .forEach(node -> node.pipeline(node.texts("KEYS", "*").stream()
                        .filter(key -> key.matches("\\{tenant:42.*(sale|open|ledger|audit)"))
                        .map(key -> new Object[] {"UNLINK", key})
                        .toList()));
    }

    private List<Double> nodeSeconds() {
        return lab.db().primaries().stream().map(BenchServer::cpuSeconds).toList();
    }

    /** One proxy serves the same job with and without independent keys, in turn. */
    @Test
    void shopOneTag() throws Exception {
        lab.plan(Orders.PLAN);
        lab.seed(10);
        bench.retag("migrate", "--writers-stopped", "--full-speed");
        BenchServer proxy = BenchServer.proxy(lab);
        Figures without = new Figures();
        Figures with = new Figures();
        for (int run = -2; run < Bench.RUNS; run++) {
            for (Figures costs : List.of(without, with)) {
                lab.plan(costs.equals(with) ? ShopBooks.PLAN : Orders.PLAN);
                lab.retag("migrate");
                double nodes = -nodeSeconds().stream().mapToDouble(each -> each).sum();
                double micros = proxy.cpuMicros(ONE_TAG_SALES, () -> sellWithinOneTag(proxy.port()));
                nodes += nodeSeconds().stream().mapToDouble(each -> each).sum();
                if (run >= 0) {
                    costs.add(micros + nodes * 1e6 / ONE_TAG_SALES);
                }
            }
        }
        Figures.report(
                "CPU microseconds of proxy and nodes for a script, a MULTI and an MSET within one tag",
                "the same with independent keys in the plan",
                with.median() <= 1.1 * without.median(),
                with + " against " + without);
    }

    private static void sellWithinOneTag(int port) {
        try (Jedis redis = new Jedis("127.0.0.1", port)) {
            for (int sale = 0; sale < ONE_TAG_SALES; ) {
                int order = sale;
                List<String> keys = Stream.of("sale", "lines", "sum")
                        .map(rest -> Orders.oldName(order, rest).toString())
                        .toList();
                try (Pipeline pipeline = redis.pipelined()) {
                    for (int end = sale + 20; sale < end; sale++) {
                        pipeline.eval(ShopBooks.PLACE, keys, List.of("1", "1"));
                        pipeline.sendCommand(Protocol.Command.MULTI, new String[0]);
                        pipeline.sendCommand(Protocol.Command.ZREM, keys.get(1), "1");
                        pipeline.sendCommand(Protocol.Command.DEL, keys.get(0));
                        pipeline.sendCommand(Protocol.Command.EXEC, new String[0]);
                        pipeline.mset(keys.get(0) + ":a", "x", keys.get(0) + ":b", "x");
                    }
                    assertThat(pipeline.syncAndReturnAll()).noneMatch(Exception.class::isInstance);
                }
            }
        }
    }

    /** The nodes are far away and the proxy is near, so an operation's time is its number of round trips. */
    @Test
    void shopRoundTrips() throws Exception {
        lab.plan(Orders.PLAN
                + "independent: ['{tenant:42}:ledger', '{tenant:42}:open', '{tenant:42}:order:<id>:free']\n");
        lab.seed(10);
        bench.retag("migrate", "--writers-stopped", "--full-speed");
        try (Distance distance = new Distance(lab, ROUND_TRIP);
                Jedis redis = new Jedis("127.0.0.1", BenchServer.proxy(lab).port())) {
            IntFunction<String> free = order -> Orders.oldName(order, "free").toString();
            Map<String, Consumer<Integer>> operations = new LinkedHashMap<>();
            operations.put("SET", n -> redis.set(free.apply(1), "x"));
            operations.put(
                    "MSET of 100 tags",
                    n -> redis.mset(IntStream.range(0, 100)
                            .boxed()
                            .flatMap(i -> Stream.of(free.apply(i), "x"))
                            .toArray(String[]::new)));
            operations.put(
                    "script",
                    n -> redis.eval(
                            ShopBooks.PLACE,
                            List.of(Orders.oldName(n, "sale").toString(), ShopBooks.OPEN, ShopBooks.LEDGER),
                            List.of("" + n, "1")));
            operations.put("MULTI", n -> {
                Transaction multi = redis.multi();
                multi.incr(Orders.oldName(n, "count").toString());
                multi.hincrBy(ShopBooks.LEDGER, "paid", 1);
                multi.exec();
            });
            operations.put("RENAME", n -> redis.rename(free.apply(n), free.apply(1000 + n)));
            operations.put("SUNIONSTORE", n -> redis.sunionstore(free.apply(200), free.apply(201), free.apply(202)));
            operations.put("SMOVE", n -> redis.smove(free.apply(300), free.apply(301), "" + n));
            redis.sadd(
                    free.apply(300),
                    IntStream.range(0, 100).mapToObj(String::valueOf).toArray(String[]::new));
            Map<String, Long> trips = new LinkedHashMap<>();
            operations.forEach((name, operation) -> {
                Figures times = new Figures();
                for (int n = 0; n < 60; n++) {
                    long began = System.nanoTime();
                    operation.accept(n);
                    times.add(System.nanoTime() - began);
                }
                trips.put(name, (long) (times.median() / ROUND_TRIP.toNanos()));
            });
            Figures.report(
                    "Round trips of an operation across tags",
                    "2, and 3 with copied operands",
                    trips.entrySet().stream()
                            .allMatch(each -> each.getValue() <= (each.getKey().matches("SUNIONSTORE|SMOVE") ? 3 : 2)),
                    trips.toString());
        }
    }
}
