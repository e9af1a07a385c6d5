package dev.retag.engine.pace;

import dev.retag.engine.Progress;
import dev.retag.engine.Stop;
import dev.retag.engine.Workers;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the {@link Pace}, and keeps it current from a thread that watches the cluster. */
public final class Throttle implements Pacer, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Throttle.class);
    private static final long PROBE_EVERY = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long READ_EVERY = TimeUnit.MILLISECONDS.toNanos(200);

    /** Long enough that a given rate is reached, whatever the work does between its turns. */
    private static final Duration EXACT = Duration.ofMillis(10);

    /** Short enough that the many batches of a distant cluster reach it one by one. */
    private static final Duration SMOOTH = Duration.ofMillis(1);

    private final Stop stop;
    private final Progress progress;
    private final Gauges gauges;
    private final MemoryGuard guard;
    private final Rate keys;
    private final Rate kibibytes;
    private final Rate automatic;
    private final DoubleAdder unitsTaken = new DoubleAdder();
    private long readAt = System.nanoTime();
    private volatile Limits limits;
    private volatile Pace pace;
    private volatile Load load = Load.CALM;
    private volatile boolean paused;
    private volatile String memoryPause = "";
    private volatile Runnable interruption = () -> {};
    private volatile boolean closed;

    private Throttle(ClusterPair clusters, Limits limits, Stop stop, Progress progress) {
        this.stop = stop;
        this.progress = progress;
        this.gauges = new Gauges(clusters);
        this.guard = new MemoryGuard(stop, this::pausedForMemory);
        this.keys = new Rate(stop, EXACT);
        this.kibibytes = new Rate(stop, EXACT);
        this.automatic = new Rate(stop, SMOOTH);
        this.limits = limits;
        this.pace = Pace.first(limits);
    }

    public static Throttle start(ClusterPair clusters, Limits limits, Stop stop, Progress progress) {
        Throttle throttle = new Throttle(clusters, limits, stop, progress);
        throttle.read(clusters);
        throttle.adjust();
        Workers.daemon("retag-throttle", () -> throttle.watch(clusters)).start();
        return throttle;
    }

    private void watch(ClusterPair clusters) {
        while (!closed && !stop.isRequested()) {
            LockSupport.parkNanos(PROBE_EVERY);
            if (System.nanoTime() - readAt >= READ_EVERY) {
                read(clusters);
                adjust();
            } else if (limits.automatic()) {
                quietly(clusters, gauges::probe);
            }
        }
    }

    private void read(ClusterPair clusters) {
        long now = System.nanoTime();
        Load.Demand demand = Load.Demand.of(unitsTaken.sumThenReset() * 1e9 / Math.max(1, now - readAt), pace.rate());
        readAt = now;
        quietly(clusters, () -> load = gauges.read(guard, demand));
    }

    /** Ignores a failed measurement and keeps the last one. The workers report any trouble with the cluster. */
    private void quietly(ClusterPair clusters, Runnable measure) {
        try {
            try {
                measure.run();
            } catch (TransientFault e) {
                if (!closed) {
                    clusters.all().forEach(Cluster::refresh);
                }
            }
        } catch (RuntimeException e) {
            LOG.debug("No reading of the cluster's load: {}", e.getMessage());
        }
    }

    private synchronized void adjust() {
        pace = pace.next(load, limits, Instant.now());
        keys.set(limits.keysPerSecond());
        kibibytes.set((limits.bytesPerSecond() + 1023) / 1024);
        automatic.set(pace.rate());
        explain();
    }

    /** Applies the limits and the pause that the operator has set. */
    public synchronized void steer(Limits newLimits, boolean pause) {
        if (!newLimits.equals(limits)) {
            limits = newLimits;
            adjust();
        }
        paused = pause;
        explain();
    }

    private void pausedForMemory(String reason) {
        if (!reason.equals(memoryPause)) {
            memoryPause = reason;
            explain();
        }
    }

    private void explain() {
        progress.limitedBy(paused ? "paused by the operator" : memoryPause.isEmpty() ? pace.reason() : memoryPause);
    }

    public MemoryGuard guard() {
        return guard;
    }

    @Override
    public int batchKeys() {
        return pace.batchKeys();
    }

    @Override
    public int batchBytes() {
        return pace.batchBytes();
    }

    @Override
    public int batchesAtOnce() {
        return pace.batchesAtOnce(load, limits);
    }

    @Override
    public int deletesAtOnce() {
        return pace.deletesAtOnce(load, limits);
    }

    @Override
    public int windowKeys() {
        return pace.windowKeys();
    }

    @Override
    public void admit(int count) {
        // Batches that wait out a pause go on one by one, and under the limits that hold by then.
        awaitResume();
        keys.take(count);
        takeAutomatic(count);
        awaitResume();
        guard.awaitBufferRoom();
    }

    @Override
    public void spent(long bytes) {
        kibibytes.take(bytes / 1024.0);
        takeAutomatic(bytes / 4096.0);
        awaitResume();
    }

    private void takeAutomatic(double units) {
        automatic.take(units);
        unitsTaken.add(units);
    }

    /** Blocks while the operator has paused the job. */
    public void awaitResume() {
        stop.check();
        for (interruption.run(); paused; interruption.run()) {
            stop.sleep(Duration.ofMillis(50));
        }
    }

    /** Runs this before each batch and during a pause. It ends the work by throwing. */
    public void interruptWith(Runnable check) {
        interruption = check;
    }

    /** For work that must keep up with the application: no rate applies, and {@code check} runs before each step. */
    public Pacer unlimited(Runnable check) {
        return new Pacer() {
            @Override
            public int batchKeys() {
                return Math.min(
                        250, pace.next(load, Limits.FULL_SPEED, Instant.EPOCH).batchKeys());
            }

            @Override
            public int batchBytes() {
                return pace.next(load, Limits.FULL_SPEED, Instant.EPOCH).batchBytes() / 4;
            }

            @Override
            public void admit(int count) {
                stop.check();
                check.run();
            }

            @Override
            public void spent(long bytes) {
                admit(0);
            }
        };
    }

    @Override
    public void close() {
        closed = true;
    }
}
