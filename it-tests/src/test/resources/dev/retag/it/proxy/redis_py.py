"""redis-py as a cluster client and as a plain one. Prints "round" as it goes, until its input ends."""
import select
import sys

import redis

port = int(sys.argv[1])
cluster = redis.RedisCluster(host="127.0.0.1", port=port)
plain = redis.Redis(port=port)
count, total, queue, lock = (f"{{tenant:42}}:order:py:{rest}" for rest in ("count", "total", "queue", "lock"))
add = plain.register_script("return redis.call('INCRBY', ARGV[1], 2)")


def increment(pipe):
    value = int(pipe.get(count))
    pipe.multi()
    pipe.set(count, value + 1)


n = 0
while not select.select([sys.stdin], [], [], 0.1)[0]:
    n += 1
    with plain.lock(lock, timeout=60):
        assert cluster.incr(count) == 2 * n - 1
        plain.transaction(increment, count)
        assert add(keys=[count], args=[total]) == 2 * n
    assert cluster.pipeline().rpush(queue, n).get(count).execute() == [1, b"%d" % (2 * n)]
    assert cluster.blpop(queue, 10) == (queue.encode(), b"%d" % n)
    assert set(cluster.scan_iter("{tenant:42}:order:py:*", count=1000)) == {count.encode(), total.encode()}
    print("round", flush=True)
