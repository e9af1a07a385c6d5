package dev.retag.engine.redis.cluster;

import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Each node's clock, followed from recent samples of its TIME. */
final class Clocks {
    private static final long FRESH = TimeUnit.SECONDS.toNanos(1);

    /** The node's clock showed {@code time} at some moment before {@code received}. */
    private record Sample(long time, long received) {
        long at(long nanoTime) {
            return time + Math.floorDiv(nanoTime - received, 1_000_000);
        }
    }

    private final Cluster cluster;
    private final Map<ServerNode, Sample> samples = new ConcurrentHashMap<>();

    Clocks(Cluster cluster) {
        this.cluster = cluster;
    }

    long now(ServerNode node) {
        long now = System.nanoTime();
        return sample(node, now).at(now);
    }

    /**
     * A time that the node's clock had reached. It is never too late, because the sample is dated by its reply's
     * arrival. A pause of this process can only make the answer earlier, which is the safe side for a fence.
     */
    long reached(ServerNode node, long nanoTime) {
        return sample(node, System.nanoTime()).at(nanoTime);
    }

    private Sample sample(ServerNode node, long now) {
        Sample sample = samples.get(node);
        if (sample == null || now - sample.received() > FRESH) {
            List<ServerReply> time = cluster.on(node).call(Command.of("TIME")).items();
            sample = new Sample(time.get(0).number() * 1000 + time.get(1).number() / 1000, System.nanoTime());
            samples.put(node, sample);
        }
        return sample;
    }
}
