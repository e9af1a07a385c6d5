package dev.retag.engine.state;

import dev.retag.client.names.Key;
import dev.retag.engine.Exit;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.Workers;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerClocks;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The job's lock, renewed in the background, and the fence that it puts on writes.
 *
 * <p>A successor waits {@link #LENGTH} after the last renewal that it sees. Each write carries a deadline, in its own
 * node's clock, that falls {@link #FENCE} after a renewal was sent. So no write can land once a successor has begun.
 */
public final class JobLock implements Command.Fence, AutoCloseable {
    public static final Duration LENGTH = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(JobLock.class);
    private static final Duration FENCE = Duration.ofSeconds(4);
    private static final Duration USABLE = Duration.ofSeconds(3);
    private static final Duration RENEW_EVERY = Duration.ofMillis(200);
    private static final String LOST =
            "Another runner has taken over the job, or its lock was lost, so this one has stopped writing.";
    private static final Script RENEW = owned("renew.lua");
    private static final Script UPDATE = owned("update.lua");
    private static final Script FENCED = fencedScript(JobLock.class, "fenced.lua");

    /** Another runner is alive and has the lock. */
    public static final class Busy extends RetagException {
        private final transient Runner runner;

        Busy(String job, Runner runner) {
            super(
                    Exit.UNFINISHED,
                    "Job " + job + " is being worked on by "
                            + runner.description().who() + " (retag "
                            + runner.description().command() + "). Run this again when that has ended.",
                    null,
                    null);
            this.runner = runner;
        }

        public Runner runner() {
            return runner;
        }
    }

    private final JobStore store;
    private final String name;
    private final String id = UUID.randomUUID().toString();
    private final Stop stop;
    private final Supplier<Runner.Description> self;
    private final Consumer<JobState> onRenewal;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile long renewedAt;
    private volatile long doubtUntil = System.nanoTime();
    private volatile boolean lost;
    private volatile String renewalFailure = "";

    private JobLock(JobStore store, String name, Supplier<Runner.Description> self, Consumer<JobState> onRenewal) {
        this.store = store;
        this.name = name;
        this.stop = store.cluster().stop();
        this.self = self;
        this.onRenewal = onRenewal;
    }

    /**
     * Takes the lock, after watching any holder for one lease.
     *
     * @param name {@link Runner#MAIN}, which excludes all others, or a shard, which may run beside its siblings
     * @param onRenewal receives the state, without the gate, several times a second
     */
    public static JobLock acquire(
            JobStore store, String name, Supplier<Runner.Description> self, Consumer<JobState> onRenewal) {
        JobLock lock = new JobLock(store, name, self, onRenewal);
        lock.renewedAt = Takeover.take(store, name, lock.id, self);
        Workers.daemon("retag-lock", lock::beat).start();
        try {
            // If a failover undid the lock, a successor would not wait for this runner's writes.
            lock.awaitReplicas();
            lock.renew();
        } catch (RuntimeException e) {
            lock.close();
            throw e;
        }
        return lock;
    }

    /** A script that obeys the fence. Its first argument is the lease. */
    public static Script fencedScript(Class<?> owner, String... files) {
        return Script.load(
                owner,
                Stream.concat(Stream.of("/dev/retag/engine/state/fence.lua"), Stream.of(files))
                        .toArray(String[]::new));
    }

    static Script owned(String file) {
        return Script.load(JobLock.class, "change.lua", "owner.lua", file);
    }

    private void beat() {
        try {
            while (!lost && !closed.await(RENEW_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    renew();
                    renewalFailure = "";
                } catch (RuntimeException e) {
                    String why = String.valueOf(e.getMessage());
                    if (!lost && !stop.isRequested() && closed.getCount() > 0 && !why.equals(renewalFailure)) {
                        LOG.warn("The job's lock was not renewed, so writes will pause: {}", why);
                    }
                    renewalFailure = why;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Confirms, just now, that the lock is still this runner's. */
    public void renew() {
        long sent = System.nanoTime();
        ServerReply fields = run(store.cluster(), RENEW, store.keys(), Json.write(self.get()));
        renewedAt = sent;
        onRenewal.accept(new JobState(store.job(), fields.texts(), Map.of(), null, store.now()));
    }

    public void update(Change change) {
        run(store.cluster(), UPDATE, store.keys(), change.toJson());
    }

    /** Returns once the job's state, as it is now, would survive a failover. */
    public void awaitReplicas() {
        Cluster cluster = store.cluster();
        cluster.retrying(() -> {
            ReplicaBarrier.await(cluster, List.of(cluster.topology().owner(store.slot())));
            return true;
        });
    }

    /** Runs a script that begins with owner.lua. */
    ServerReply run(Commands where, Script script, List<Key> keys, Object... arguments) {
        Command command = script.on(keys, Field.RUNNER.of(name), id);
        Arrays.stream(arguments).forEach(command::add);
        ServerReply reply = where.callAll(List.of(command)).get(0);
        if (reply.isError("LOCKLOST")) {
            lost = true;
            if (closed.getCount() > 0) {
                stop.request(LOST);
            }
            throw RetagException.unfinished(LOST);
        }
        if (reply.error().contains("STAGECHANGED")) {
            throw RetagException.unfinished(
                    "The job's state changed under this command, as a failover or a restart of the gate's node can cause. See retag status.");
        }
        return reply.orThrow();
    }

    /** A command on one key of retag's own, made to obey the fence. */
    public Command fenced(Key key, Command command) {
        return FENCED.on(List.of(key), this).addAll(command);
    }

    @Override
    public long deadline(ServerClocks clocks, ServerNode node) {
        while (!lost) {
            long renewed = renewedAt;
            long age = System.nanoTime() - renewed;
            if (age < USABLE.toNanos()) {
                return clocks.timeReached(node, renewed) + FENCE.toMillis();
            }
            if (age > store.cluster().access().retryFor().plus(LENGTH).toNanos()) {
                throw RetagException.failed(
                        "The job's lock cannot be renewed, so this command has stopped writing. " + renewalFailure);
            }
            stop.sleep(Duration.ofMillis(20));
        }
        throw RetagException.unfinished(LOST);
    }

    @Override
    public void inDoubt() {
        doubtUntil = System.nanoTime() + LENGTH.toNanos();
    }

    /** Whether a write whose reply never came could still land. */
    public boolean hasDoubt() {
        return doubtUntil - System.nanoTime() > 0;
    }

    public void outwaitDoubt() {
        while (hasDoubt()) {
            stop.sleep(Duration.ofMillis(50));
        }
    }

    public String job() {
        return store.job();
    }

    public String name() {
        return name;
    }

    /** Stops renewing. The lock is released only if no write can still land; else a successor waits the lease out. */
    @Override
    public void close() {
        closed.countDown();
        if (lost || hasDoubt()) {
            return;
        }
        try {
            Cluster cluster = store.cluster();
            Commands once = cluster.on(cluster.topology().owner(store.slot()));
            run(
                    once,
                    UPDATE,
                    store.keys(),
                    new Change().remove(Field.RUNNER, name).toJson());
        } catch (RetagException | TransientFault e) {
            LOG.debug("The lock was not released, and will lapse: {}", e.getMessage());
        }
    }
}
