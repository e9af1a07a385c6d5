package dev.retag.it.lab;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * An unchanged shop that uses several keys at once. A script places an order, and a watched transaction pays it. Both
 * also write an index, a ledger and a log, which must agree with the orders in the end. It repeats nothing that failed.
 */
public final class ShopBooks implements AutoCloseable {
    public static final String OPEN = "{tenant:42}:open";
    public static final String LEDGER = "{tenant:42}:ledger";
    public static final String PLAN = Orders.PLAN + """
            independent: ["{tenant:42}:open", "{tenant:42}:ledger", "{tenant:42}:audit"]
            """;

    /** KEYS: the order, the index, the ledger. ARGV: its number, its total. */
    public static final String PLACE = """
            if redis.call('EXISTS', KEYS[1]) == 1 then return -1 end
            redis.call('HSET', KEYS[1], 'total', ARGV[2], 'state', 'open')
            redis.call('ZADD', KEYS[2], ARGV[1], ARGV[1])
            return redis.call('HINCRBY', KEYS[3], 'booked', ARGV[2])""";

    private static final String AUDIT = "{tenant:42}:audit";

    private final IntSupplier ports;
    private final long pauseMs;
    private final AtomicInteger orders = new AtomicInteger();
    private final AtomicLong turns = new AtomicLong();
    private final Recorder latencies = new Recorder(3);
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final List<Thread> clerks;
    private volatile boolean stopping;

    /** @param ports gives a port for each new connection */
    public ShopBooks(IntSupplier ports, int clerks, long pauseMs) {
        this.ports = ports;
        this.pauseMs = pauseMs;
        this.clerks = Stream.generate(() -> new Thread(this::work, "clerk"))
                .limit(clerks)
                .toList();
        this.clerks.forEach(Thread::start);
    }

    private Jedis connect() {
        return new Jedis("127.0.0.1", ports.getAsInt(), (int) Waits.PATIENCE.toMillis());
    }

    private static String head(int order) {
        return Orders.oldName(order, "sale").toString();
    }

    private void work() {
        while (!stopping) {
            try (Jedis redis = connect()) {
                while (!stopping) {
                    long began = System.nanoTime();
                    sell(redis);
                    latencies.recordValue((System.nanoTime() - began) / 1000);
                    turns.incrementAndGet();
                    LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMs));
                }
            } catch (JedisConnectionException | JedisDataException e) {
                errors.add(String.valueOf(e.getMessage()));
                Waits.pause(20);
            }
        }
    }

    /** It pays an order that another clerk may have placed a moment ago, so the ZREM races the ZADD. */
    private void sell(Jedis redis) {
        int placed = orders.incrementAndGet();
        redis.eval(PLACE, List.of(head(placed), OPEN, LEDGER), List.of("" + placed, "" + (10 + placed % 90)));
        int order = Math.max(1, orders.get() - ThreadLocalRandom.current().nextInt(4));
        redis.watch(head(order));
        List<String> sale = redis.hmget(head(order), "total", "state");
        if (!"open".equals(sale.get(1))) {
            redis.unwatch();
            return;
        }
        Transaction payment = redis.multi();
        payment.hset(head(order), "state", "paid");
        payment.zrem(OPEN, "" + order);
        payment.hincrBy(LEDGER, "paid", Long.parseLong(sale.get(0)));
        payment.rpush(AUDIT, "" + order);
        payment.exec();
    }

    public void awaitTurns(int more) {
        long wanted = turns.get() + more;
        Waits.until(
                "the shop to go on, after "
                        + errors.stream().distinct().limit(5).toList(),
                () -> turns.get() >= wanted);
    }

    public long turns() {
        return turns.get();
    }

    public List<String> errors() {
        return errors;
    }

    /** Of whole turns since the last call, in microseconds. */
    public Histogram takeLatencies() {
        return latencies.getIntervalHistogram();
    }

    /** Stops, and waits until the index, the ledger and the log are what the orders say. */
    public void expectBalanced() {
        close();
        String[] found = {""};
        try {
            Waits.until("the books to balance", () -> (found[0] = imbalance()).isEmpty());
        } catch (RuntimeException e) {
            throw new AssertionError(found[0], e);
        }
    }

    private String imbalance() {
        try (Jedis redis = connect()) {
            long booked = 0;
            long paid = 0;
            List<String> open = new ArrayList<>();
            List<String> audit = new ArrayList<>();
            for (int order = 1; order <= orders.get(); order++) {
                List<String> sale = redis.hmget(head(order), "total", "state");
                if (sale.get(0) != null) {
                    booked += Long.parseLong(sale.get(0));
                    paid += sale.get(1).equals("paid") ? Long.parseLong(sale.get(0)) : 0;
                    (sale.get(1).equals("paid") ? audit : open).add("" + order);
                }
            }
            List<Object> wanted = List.of(List.of("" + booked, "" + paid), open, audit);
            List<Object> stored = List.of(
                    redis.hmget(LEDGER, "booked", "paid"),
                    redis.zrange(OPEN, 0, -1),
                    redis.lrange(AUDIT, 0, -1).stream()
                            .sorted(Comparator.comparing(Integer::valueOf))
                            .toList());
            return stored.equals(wanted) ? "" : "The ledger, index and log are " + stored + ", not " + wanted;
        }
    }

    @Override
    public void close() {
        stopping = true;
        Waits.until("the clerks to stop", () -> clerks.stream().noneMatch(Thread::isAlive));
    }
}
