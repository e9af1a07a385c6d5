package dev.retag.engine.job;

import dev.retag.engine.copy.BulkCopy;
import dev.retag.engine.copy.Shard;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Lease;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Runner;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code run}: the bulk copy, whole or one shard of it, and then the verifying pass. */
final class Copying {
    /** Long enough for the other shards to see a new one at their next renewal, and slow down. */
    private static final Duration SHARD_SETTLING = Duration.ofMillis(400);

    private static final Duration SHARD_START_PATIENCE = Duration.ofSeconds(30);

    private final Session session;

    Copying(Session session) {
        this.session = session;
    }

    void run(int waves, boolean copyOnly) {
        JobState state = copy(waves);
        if (!copyOnly && Waves.isOpen(state)) {
            Syncing syncing = new Syncing(session, state.wave(), true);
            try (syncing) {
                syncing.searchReferences();
                syncing.verify();
            }
        }
    }

    /** Starts a wave if need be and completes its copy. Returns with the lock held, unless the wave is switched. */
    JobState copy(int waves) {
        Waves starter = new Waves(session);
        JobState state = starter.begin(waves);
        if (Waves.isOpen(state)) {
            state = session.lock();
        }
        if (state.phase() == Phase.NEW) {
            return copy(waves);
        }
        if (!Waves.isOpen(state)) {
            session.totals().note("The new names are live already, so there is nothing to copy.");
            return state;
        }
        if (state.phase() != Phase.COPYING) {
            return state;
        }
        // The shards' counts are of keys that this copy will cover again.
        String checkpoint = state.byRunner(Field.CHECKPOINT).getOrDefault(Runner.MAIN, "");
        session.update(new Change().withoutCheckpoints(state).set(Field.CHECKPOINT, Runner.MAIN, checkpoint));
        if (!checkpoint.equals(BulkCopy.FINISHED)) {
            bulkCopy(state, checkpoint, starter.startedNewSlots())
                    .run(state.wave(), state.number(Field.KEYS, 0), starter.checkedNames());
        }
        return session.update(new Change().phase(Phase.COPYING, Phase.COPIED));
    }

    /** Copies one shard's slots beside the other shards. The last to finish moves the job on. */
    void shard(Shard shard, int waves) {
        JobState state = lockShard(shard, waves);
        if (state.phase() != Phase.COPYING) {
            return;
        }
        session.stop().sleep(SHARD_SETTLING);
        String checkpoint = state.byRunner(Field.CHECKPOINT).getOrDefault(shard.toString(), "");
        if (!checkpoint.equals(BulkCopy.FINISHED)) {
            bulkCopy(state, checkpoint, false)
                    .run(state.wave().intersect(shard.slots()), state.number(Field.KEYS, 0) / shard.count(), null);
        }
        Map<String, String> checkpoints = session.state().byRunner(Field.CHECKPOINT);
        if (IntStream.range(0, shard.count())
                .allMatch(index ->
                        BulkCopy.FINISHED.equals(checkpoints.get(new Shard(index, shard.count()).toString())))) {
            session.update(new Change().phase(Phase.COPYING, Phase.COPIED));
        }
    }

    /** Whichever shard comes first starts the wave, under the main lock. The others wait for that. */
    private JobState lockShard(Shard shard, int waves) {
        long deadline = System.nanoTime() + SHARD_START_PATIENCE.toNanos();
        while (true) {
            try {
                JobState state = new Waves(session).begin(waves);
                session.unlock();
                return state.phase() == Phase.COPYING ? session.lock(shard.toString()) : state;
            } catch (Lease.Busy e) {
                boolean sibling = e.runner().description().command().contains("--shard")
                        && !e.runner().name().equals(shard.toString());
                if (!sibling || System.nanoTime() > deadline) {
                    throw e;
                }
            }
        }
    }

    private BulkCopy bulkCopy(JobState state, String checkpoint, boolean untouched) {
        return new BulkCopy(session.work(state), session.throttle(), checkpoint, untouched, session.totals().copied);
    }
}
