package dev.retag.engine.pace;

import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds work back before retag's writes or buffers would take a node to its memory limit. */
public final class MemoryGuard {
    private static final Duration RECHECK = Duration.ofMillis(100);

    /** What a few connections and the smallest batches take in a server's buffers. */
    private static final long BUFFERS = 256 << 10;

    /**
     * How much may be written on the word of one sample. The application or a lowered maxmemory can take the room at any
     * time, and this much fits the reserve that {@link Memory#room} leaves.
     */
    private static final long BYTES_A_SAMPLE = 1 << 20;

    private record Sample(Cluster cluster, Memory memory) {}

    /** Room that is set aside for writes until it is closed. */
    public interface Claim extends AutoCloseable {
        @Override
        void close();
    }

    /** Bytes claimed on a node: those not yet written, and those written since its last sample. */
    private static final class Account {
        @Nullable
        Sample sample;

        long unwritten;
        long written;
        boolean evictsUnaided;
    }

    private final Map<ServerNode, Account> accounts = new HashMap<>();
    private final Stop stop;
    private final Consumer<String> pausedFor;

    MemoryGuard(Stop stop, Consumer<String> pausedFor) {
        this.stop = stop;
        this.pausedFor = pausedFor;
    }

    /** The node's memory now. */
    public Memory sample(Cluster cluster, ServerNode node) {
        long counted;
        synchronized (this) {
            counted = account(node).written;
        }
        Memory memory = Memory.of(cluster.info(node, "memory", "stats"));
        synchronized (this) {
            Account account = account(node);
            account.sample = new Sample(cluster, memory);
            account.written = Math.max(0, account.written - counted);
        }
        return memory;
    }

    /** Whether the node that serves this key may have evicted it. */
    public boolean mayHaveEvicted(Cluster cluster, Key key, boolean expiring) {
        return cluster.retrying(() -> {
            ServerNode node = cluster.topology().owner(key.slot());
            Memory known = lastSample(node);
            // The count of evictions is read afresh only where it could change the answer.
            boolean enough = known != null && (!known.evicts() || known.evicted() > 0);
            return (known != null && enough ? known : sample(cluster, node)).mayHaveEvicted(expiring);
        });
    }

    /** The maxmemory-policy of a node of this cluster that evicts, or empty. */
    public synchronized String evictionPolicy(Cluster cluster) {
        for (Account account : accounts.values()) {
            Sample sample = account.sample;
            if (sample != null
                    && sample.cluster().equals(cluster)
                    && sample.memory().evicts()) {
                return sample.memory().policy();
            }
        }
        return "";
    }

    private synchronized @Nullable Memory lastSample(ServerNode node) {
        Sample sample = account(node).sample;
        return sample == null ? null : sample.memory();
    }

    /** Blocks until each node has room for its bytes. */
    public Claim claim(Cluster cluster, Function<ClusterTopology, Map<ServerNode, Long>> bytes) {
        return cluster.retrying(() -> await(cluster, bytes.apply(cluster.topology())));
    }

    private Claim await(Cluster cluster, Map<ServerNode, Long> bytes) {
        long began = System.nanoTime();
        bytes.forEach((node, size) -> {
            if (claimed(node) + size > BYTES_A_SAMPLE) {
                sample(cluster, node);
            }
        });
        for (ServerNode full = tryClaim(bytes); full != null; full = tryClaim(bytes)) {
            Memory memory = sample(cluster, full);
            if (memory.room() < bytes.getOrDefault(full, 0L)) {
                pause(cluster, began, full + " is near its memory limit; free memory there or raise maxmemory");
            } else {
                // Another worker's claim is in the way, or the sample was stale.
                stop.sleep(Duration.ofMillis(1));
            }
        }
        pausedFor.accept("");
        return () -> settle(bytes);
    }

    private synchronized long claimed(ServerNode node) {
        return account(node).unwritten + account(node).written;
    }

    private synchronized @Nullable ServerNode tryClaim(Map<ServerNode, Long> bytes) {
        for (Map.Entry<ServerNode, Long> wanted : bytes.entrySet()) {
            Account account = account(wanted.getKey());
            // Written bytes count double until they are sampled: they also pass through the replication buffers.
            if (account.sample == null
                    || account.sample.memory().room() < wanted.getValue() + account.unwritten + 2 * account.written) {
                return wanted.getKey();
            }
        }
        bytes.forEach((node, size) -> account(node).unwritten += size);
        return null;
    }

    private synchronized void settle(Map<ServerNode, Long> bytes) {
        bytes.forEach((node, size) -> {
            account(node).unwritten -= size;
            account(node).written += size;
        });
    }

    /**
     * Blocks while mere reading would make a node evict. A node that goes on evicting while retag waits does so by
     * itself, and only moving keys off it will help, so that one is read.
     */
    void awaitBufferRoom() {
        long began = System.nanoTime();
        for (var tight = tightNode(); tight != null; tight = tightNode()) {
            ServerNode node = tight.getKey();
            Cluster cluster = tight.getValue().cluster();
            try {
                long evicted = sample(cluster, node).evicted();
                pause(cluster, began, "reading from " + node + " would make it evict; raise its maxmemory by a few MB");
                if (sample(cluster, node).evicted() > evicted) {
                    noteEvicting(node);
                }
            } catch (TransientFault e) {
                forget(node);
            }
            pausedFor.accept("");
        }
    }

    private synchronized Map.@Nullable Entry<ServerNode, Sample> tightNode() {
        for (Map.Entry<ServerNode, Account> entry : accounts.entrySet()) {
            Sample sample = entry.getValue().sample;
            if (sample != null
                    && sample.memory().evicts()
                    && sample.memory().headroom() < BUFFERS
                    && !entry.getValue().evictsUnaided) {
                return Map.entry(entry.getKey(), sample);
            }
        }
        return null;
    }

    private synchronized void forget(ServerNode node) {
        account(node).sample = null;
    }

    private synchronized void noteEvicting(ServerNode node) {
        account(node).evictsUnaided = true;
    }

    private void pause(Cluster cluster, long began, String reason) {
        pausedFor.accept("paused: " + reason);
        if (System.nanoTime() - began > 10 * cluster.access().retryFor().toNanos()) {
            throw RetagException.unfinished("Gave up waiting: " + reason + ". Then run the same command again.");
        }
        stop.sleep(RECHECK);
    }

    private Account account(ServerNode node) {
        return accounts.computeIfAbsent(node, unused -> new Account());
    }
}
