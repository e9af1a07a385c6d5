package dev.retag.cli.demo;

import dev.retag.engine.RetagException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.BatchOptions;
import org.redisson.api.RBatch;
import org.redisson.api.RFuture;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The demo's application: writers on Redisson that place and pay the big tenant's orders, and know nothing of retag. */
final class Workload implements AutoCloseable {
    static final int WRITERS = 3;

    private static final Logger LOG = LoggerFactory.getLogger(Workload.class);
    private static final int WARM_UP = 20;
    private static final int UNPAID = 5;
    private static final String PLACE = """
            local before = redis.call('HGET', KEYS[1], 'state')
            redis.call('HSET', KEYS[1], 'state', 'open', 'cents', ARGV[2])
            redis.call('ZADD', KEYS[2], ARGV[1], ARGV[1])
            redis.call('HINCRBY', KEYS[3], 'booked', ARGV[2])
            return before""";
    private static final long THINK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    record Result(long acknowledged, long lost, long errors, long longestWaitMs) {}

    private final RedissonClient redis;
    private final List<Writer> writers;
    private volatile boolean stopping;

    private Workload(RedissonClient redis) {
        this.redis = redis;
        this.writers = IntStream.range(0, WRITERS).mapToObj(Writer::new).toList();
    }

    static Workload start(String url) {
        Config config =
                new Config().setCodec(StringCodec.INSTANCE).setThreads(2).setNettyThreads(2);
        // A write that was sent twice would look like a lost one, so nothing is retried.
        config.useClusterServers()
                .addNodeAddress(url)
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionMinimumIdleSize(WRITERS)
                .setRetryAttempts(0)
                .setTimeout(30_000);
        Workload workload = new Workload(Redisson.create(config));
        workload.writers.forEach(writer -> writer.thread.start());
        return workload;
    }

    /** Whether each writer has placed and paid some orders. */
    boolean hasSold() {
        return writers.stream().allMatch(writer -> writer.placed > WARM_UP);
    }

    /** Lets the writers work a little more, stops them, and audits the orders, the index and the ledger. */
    Result finish(Books books) {
        int placed = writers.get(0).placed;
        while (writers.get(0).placed < placed + WARM_UP) {
            LockSupport.parkNanos(THINK_NANOS);
        }
        stop();
        long unbalanced = books.differences(
                writers.stream().mapToLong(writer -> writer.booked).sum(),
                writers.stream().mapToLong(writer -> writer.paid).sum(),
                writers.stream()
                        .flatMap(writer -> writer.unpaid.stream())
                        .sorted()
                        .toList());
        return new Result(
                writers.stream()
                        .mapToLong(writer -> writer.ledger.acknowledged())
                        .sum(),
                unbalanced
                        + writers.stream()
                                .mapToLong(writer -> writer.ledger.lost(books::state))
                                .sum(),
                writers.stream().mapToLong(writer -> writer.errors).sum(),
                Math.round(writers.stream()
                                .mapToLong(w -> w.longestWaitNanos)
                                .max()
                                .orElse(0)
                        / 1e6));
    }

    private void stop() {
        stopping = true;
        try {
            for (Writer writer : writers) {
                writer.thread.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw RetagException.unfinished("The demo was interrupted.");
        }
    }

    @Override
    public void close() {
        try {
            stop();
        } finally {
            redis.shutdown(0, 2, TimeUnit.SECONDS);
        }
    }

    /** Sells orders of its own, so it knows what each must hold and what they add to the books. */
    private final class Writer {
        final Ledger ledger = new Ledger();
        final Thread thread;
        final int index;
        final ArrayDeque<Integer> unpaid = new ArrayDeque<>();
        volatile int placed;
        long booked;
        long paid;
        long errors;
        long longestWaitNanos;

        Writer(int index) {
            this.index = index;
            this.thread = new Thread(this::run, "demo-writer-" + index);
        }

        private void run() {
            while (!stopping) {
                timed(unpaid.size() < UNPAID ? this::place : this::pay);
            }
        }

        private void place() {
            int earlier = placed;
            int order = Shop.BIG_TENANT_ORDERS + index + WRITERS * earlier;
            placed = earlier + 1;
            String head = Shop.name(Shop.BIG_TENANT, order, "head");
            String found = redis.getScript()
                    .eval(
                            head,
                            RScript.Mode.READ_WRITE,
                            PLACE,
                            RScript.ReturnType.VALUE,
                            List.of(head, Shop.OPEN_ORDERS, Shop.TAKINGS),
                            order,
                            cents(order));
            ledger.acknowledge(head, found, "open");
            unpaid.add(order);
            booked += cents(order);
        }

        private void pay() {
            int order = unpaid.remove();
            String head = Shop.name(Shop.BIG_TENANT, order, "head");
            RBatch payment = redis.createBatch(BatchOptions.defaults()
                    .executionMode(BatchOptions.ExecutionMode.IN_MEMORY_ATOMIC)
                    .retryAttempts(0));
            RFuture<String> found = payment.<String, String>getMap(head).getAsync("state");
            var unused = List.of(
                    payment.getMap(head).fastPutAsync("state", "paid"),
                    payment.getScoredSortedSet(Shop.OPEN_ORDERS).removeAsync(order),
                    payment.getMap(Shop.TAKINGS).addAndGetAsync("paid", cents(order)));
            payment.execute();
            ledger.acknowledge(head, found.toCompletableFuture().join(), "paid");
            paid += cents(order);
        }

        private void timed(Runnable operation) {
            long began = System.nanoTime();
            try {
                operation.run();
                // The first operations load classes, in Redisson and in the proxy.
                longestWaitNanos =
                        ledger.acknowledged() < WARM_UP ? 0 : Math.max(longestWaitNanos, System.nanoTime() - began);
            } catch (RuntimeException e) {
                if (errors++ == 0) {
                    LOG.warn("The demo's application saw an error: {}", e.toString());
                }
            }
            LockSupport.parkNanos(THINK_NANOS);
        }
    }

    private static long cents(int order) {
        return 100L + order % 900;
    }
}
