package dev.retag.it.analyze;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.redisson.api.RLock;
import org.redisson.api.RTransaction;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.api.TransactionOptions;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.stream.StreamAddArgs;

/** One use of every kind of Redisson object that keeps keys, and works on a cluster under a name with a tag. */
@SuppressWarnings("deprecation") // Applications still have bounded and delayed queues.
final class RedissonObjects {
    private static final Duration HOUR = Duration.ofHours(1);

    interface Use {
        void on(String name) throws Exception;
    }

    private RedissonObjects() {}

    /** By a word for its name. Each can be run again and again. */
    static Map<String, Use> of(RedissonClient redisson) {
        Map<String, Use> uses = new LinkedHashMap<>();
        uses.put("bucket", name -> redisson.getBucket(name).set("a"));
        uses.put("binary", name -> redisson.getBinaryStream(name).set(new byte[3]));
        uses.put("long", name -> redisson.getAtomicLong(name).incrementAndGet());
        uses.put("double", name -> redisson.getAtomicDouble(name).addAndGet(0.5));
        uses.put("bits", name -> redisson.getBitSet(name).set(3));
        uses.put("hyperloglog", name -> redisson.getHyperLogLog(name).add("a"));
        uses.put("geo", name -> redisson.getGeo(name).add(1, 2, "a"));
        uses.put("list", name -> redisson.getList(name).add("a"));
        uses.put("deque", name -> redisson.getBlockingDeque(name).addFirst("a"));
        uses.put("set", name -> redisson.getSet(name).add("a"));
        uses.put("lex", name -> redisson.getLexSortedSet(name).add("a"));
        uses.put("scored", name -> redisson.getScoredSortedSet(name).add(1, "a"));
        uses.put("stream", name -> redisson.getStream(name).add(StreamAddArgs.entry("a", "b")));
        uses.put(
                "sorted",
                name -> redisson.getSortedSet(name).add(UUID.randomUUID().toString()));
        uses.put("priority", name -> redisson.getPriorityQueue(name).add("a"));
        uses.put(
                "multimap",
                name -> redisson.getSetMultimap(name).put(UUID.randomUUID().toString(), "b"));
        uses.put("listmultimap", name -> redisson.getListMultimap(name).put("a", "b"));
        uses.put("multimapcache", name -> {
            redisson.getSetMultimapCache(name).put("a", "b");
            redisson.getSetMultimapCache(name).expireKey("a", 1, TimeUnit.HOURS);
        });
        uses.put("map", name -> {
            redisson.getMap(name).put("a", "b");
            lockAndUnlock(redisson.getMap(name).getLock("a"));
        });
        uses.put("mapcache", name -> {
            redisson.getMapCache(name).trySetMaxSize(4);
            redisson.getMapCache(name).put("a", "b", 1, TimeUnit.HOURS, 1, TimeUnit.HOURS);
        });
        uses.put(
                "localmap",
                name -> redisson.getLocalCachedMap(LocalCachedMapOptions.name(name)
                                .reconnectionStrategy(LocalCachedMapOptions.ReconnectionStrategy.LOAD))
                        .put("a", "b"));
        uses.put("setcache", name -> redisson.getSetCache(name).add("a", 1, TimeUnit.HOURS));
        uses.put("series", name -> redisson.getTimeSeries(name).add(1, "a"));
        uses.put("bloom", name -> {
            redisson.getBloomFilter(name).tryInit(100, 0.1);
            redisson.getBloomFilter(name).add("a");
        });
        uses.put("bounded", name -> {
            redisson.getBoundedBlockingQueue(name).trySetCapacity(9);
            redisson.getBoundedBlockingQueue(name).add("a");
        });
        uses.put(
                "delayed",
                name -> redisson.getDelayedQueue(redisson.getQueue(name)).offer("a", 1, TimeUnit.HOURS));
        uses.put("ring", name -> {
            redisson.getRingBuffer(name).trySetCapacity(2);
            redisson.getRingBuffer(name).add("a");
        });
        uses.put("ids", name -> {
            redisson.getIdGenerator(name).tryInit(1, 10);
            redisson.getIdGenerator(name).nextId();
        });
        uses.put("limiter", name -> {
            redisson.getRateLimiter(name).trySetRate(RateType.OVERALL, 9, HOUR);
            redisson.getRateLimiter(name).acquire();
        });
        uses.put("semaphore", name -> {
            redisson.getSemaphore(name).trySetPermits(2);
            redisson.getSemaphore(name).acquire();
            redisson.getSemaphore(name).release();
        });
        uses.put("permits", name -> {
            redisson.getPermitExpirableSemaphore(name).trySetPermits(9);
            redisson.getPermitExpirableSemaphore(name).acquire(1, TimeUnit.HOURS);
        });
        uses.put("topic", name -> redisson.getReliableTopic(name).publish("a"));
        uses.put("lock", name -> lockAndUnlock(redisson.getLock(name)));
        uses.put("fair", name -> lockAndUnlock(redisson.getFairLock(name)));
        uses.put("fenced", name -> lockAndUnlock(redisson.getFencedLock(name)));
        uses.put("spin", name -> lockAndUnlock(redisson.getSpinLock(name)));
        uses.put("read", name -> lockAndUnlock(redisson.getReadWriteLock(name).readLock()));
        uses.put("write", name -> lockAndUnlock(redisson.getReadWriteLock(name).writeLock()));
        uses.put("transaction", name -> {
            RTransaction transaction =
                    redisson.createTransaction(TransactionOptions.defaults().timeout(1, TimeUnit.MINUTES));
            transaction.getBucket(name + ":note").set("a");
            transaction.getMap(name + ":lines").put("a", "b");
            transaction.getSet(name + ":tags").add("a");
            transaction.commit();
        });
        return uses;
    }

    private static void lockAndUnlock(RLock lock) {
        lock.lock(1, TimeUnit.MINUTES);
        lock.unlock();
    }
}
