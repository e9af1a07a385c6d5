package dev.retag.engine.command;

import dev.retag.engine.Stop;
import dev.retag.engine.job.CommandContext;
import dev.retag.engine.job.Heartbeat;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.Shard;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.job.Waves;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.feed.NameFeed;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.sync.Checkpoint;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** {@code run}: the first copy, whole or one shard of it, and then the verifying pass. */
record RunCommand(
        JobControl control,
        ClusterPair clusters,
        Waves waves,
        WaveSync.Factory syncs,
        Heartbeat heartbeat,
        Stop stop,
        CommandContext context) {
    /** How a shard describes itself in the lock, followed by its number. */
    static final String SHARD_COMMAND = "run --shard ";

    /** Long enough for the other shards to see a new one at their next renewal, and slow down. */
    private static final Duration SHARD_SETTLING = Duration.ofMillis(400);

    private static final long SHARD_START_WAIT_MS = 30_000;

    /** What comes after a wave's copy. */
    enum Then {
        STOP,
        VERIFY
    }

    void run(int asked, Then then) {
        copyThen(asked, then, wave -> {
            if (then == Then.VERIFY) {
                wave.searchReferencesFirst();
                wave.verify();
            }
            waves.checks().refuseIfSwitchWouldBe();
        });
    }

    /**
     * Starts a wave if need be, completes its copy and goes on with its sync, unless the wave is switched.
     */
    void copyThen(int asked, Then then, Consumer<WaveSync> next) {
        try (RecordedScan checked = wantsFeed(then, control.known()) ? new RecordedScan() : RecordedScan.none()) {
            Waves.Begun begun = waves.begin(asked, checked);
            JobState state = begun.state().phase().isOpen() ? control.lock() : begun.state();
            boolean withFeed = begun.untouched() && state.phase() == Phase.COPYING && wantsFeed(then, state);
            if (!withFeed) {
                checked.close();
            }
            if (state.phase() == Phase.NEW) {
                copyThen(asked, then, next);
            } else if (!state.phase().isOpen()) {
                context.totals().note("The new names are live already, so there is nothing to copy.");
            } else {
                try (WaveSync wave = syncs.open(state.wave(), Direction.CUTOVER)) {
                    if (state.phase() == Phase.COPYING) {
                        copyWave(state, begun.untouched(), checkpoint -> {
                            if (withFeed) {
                                wave.watchGate();
                                wave.sync().copyWithFeed(checkpoint, checked);
                            } else {
                                wave.sync().copy(checkpoint);
                            }
                        });
                    }
                    next.accept(wave);
                }
            }
        }
    }

    /** Changes are settled outside the rates, so under a rate the feed waits until the copy is complete. */
    private boolean wantsFeed(Then then, JobState state) {
        return then == Then.VERIFY
                && NameFeed.isAllowed(clusters)
                && !heartbeat.limits(state).hasRate();
    }

    private void copyWave(JobState state, boolean untouched, Consumer<Checkpoint> copying) {
        String stored = checkpointOf(state, Runner.MAIN);
        // The shards' counts are of keys that this copy will cover again.
        control.update(Transitions.next(state, Transitions.Event.CONTINUE_COPY)
                .withoutCheckpoints(state)
                .set(Field.CHECKPOINT, Runner.MAIN, stored));
        copy(stored, untouched, copying);
        control.advance(Transitions.Event.FINISH_COPY);
    }

    /** Copies one shard's slots beside the other shards. The last to finish moves the job on. */
    void shard(Shard shard, int asked) {
        JobState state = lockShard(shard, asked);
        if (state.phase() != Phase.COPYING) {
            return;
        }
        control.advance(Transitions.Event.CONTINUE_COPY);
        context.clock().sleep(SHARD_SETTLING);
        try (WaveSync wave = syncs.open(state.wave().intersect(shard.slots()), Direction.CUTOVER)) {
            copy(checkpointOf(state, shard.toString()), false, wave.sync()::copy);
        }
        JobState after = control.state();
        if (IntStream.range(0, shard.count())
                .allMatch(index -> checkpointOf(after, new Shard(index, shard.count()).toString())
                        .equals(Checkpoint.FINISHED))) {
            control.advance(Transitions.Event.FINISH_COPY);
        }
    }

    /** @param untouched whether no key has a receipt yet */
    private void copy(String stored, boolean untouched, Consumer<Checkpoint> copying) {
        JobLock lock = control.held();
        Checkpoint checkpoint = new Checkpoint(
                stored,
                untouched,
                (text, keys) -> lock.update(
                        new Change().set(Field.CHECKPOINT, lock.name(), text).set(Field.COPIED, lock.name(), keys)),
                context.clock());
        try {
            copying.accept(checkpoint);
        } finally {
            if (stop.isRequested()) {
                checkpoint.save();
            }
        }
    }

    private static String checkpointOf(JobState state, String runner) {
        return state.byRunner(Field.CHECKPOINT).getOrDefault(runner, "");
    }

    /** Whichever shard comes first starts the wave, under the main lock. The others wait for that. */
    private JobState lockShard(Shard shard, int asked) {
        long deadline = context.clock().millis() + SHARD_START_WAIT_MS;
        while (true) {
            try {
                JobState state = waves.begin(asked, RecordedScan.none()).state();
                control.unlock();
                return state.phase() == Phase.COPYING ? control.lock(shard.toString()) : state;
            } catch (JobLock.Busy e) {
                boolean sibling = e.runner().description().command().startsWith(SHARD_COMMAND)
                        && !e.runner().name().equals(shard.toString());
                if (!sibling || context.clock().millis() > deadline) {
                    throw e;
                }
            }
        }
    }
}
