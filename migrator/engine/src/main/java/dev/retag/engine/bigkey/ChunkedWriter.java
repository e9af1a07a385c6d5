package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Runner;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Destination;
import java.util.BitSet;
import java.util.List;

/** Compare-and-set for big keys. A copy grows under a temporary name and appears only when whole. */
public final class ChunkedWriter {
    private static final Script PROMOTE =
            JobLock.fencedScript(ChunkedWriter.class, StandbyWrites.DISCARD_PRELUDE, "promote.lua");

    private final StandbyWrites ordering;
    private final Namespace standby;
    private final MemoryGuard guard;
    private final Progress progress;
    private final StandbyUse use;

    ChunkedWriter(StandbyWrites ordering, MemoryGuard guard, Progress progress, StandbyUse use) {
        this.ordering = ordering;
        this.standby = ordering.standby();
        this.guard = guard;
        this.progress = progress;
        this.use = use;
    }

    /** Deletes the temporary keys that dead runners left, and puts back what they had set aside. */
    public static void discardLeftovers(ClusterPair clusters, JobLock lock, JobState state) {
        state.byRunner(Field.ASIDE).forEach((runner, note) -> {
            if (lock.name().equals(Runner.MAIN) || lock.name().equals(runner)) {
                ExpiringHash.putBack(clusters, lock, runner, note);
            }
        });
        TemporaryKey.discardLeftovers(clusters, lock, state);
    }

    /** Writes the standby name. Returns false if either name changed meanwhile. */
    synchronized boolean compareAndSet(KeyStore.Write write, ChunkedKey watch, Pacer pacer) {
        ordering.refuseToDeleteLastCopies(List.of(write));
        try {
            if (write.deletes()) {
                promote(write, watch, standby.name(write.pair()));
            } else {
                copy(write, watch, pacer);
            }
            return true;
        } catch (Chunks.Changed e) {
            return false;
        }
    }

    private void copy(KeyStore.Write write, ChunkedKey watch, Pacer pacer) {
        JobLock lock = ordering.lock();
        try (TemporaryKey temporary = new TemporaryKey(lock, lock.name(), standby, write.pair(), guard)) {
            promote(write.wanting(build(write.pair(), watch, temporary, pacer)), watch, temporary.name());
        }
    }

    private Contents build(NamePair pair, ChunkedKey watch, TemporaryKey temporary, Pacer pacer) {
        Destination destination = temporary.destination(watch.connection());
        Contents copied;
        boolean whole = false;
        try (ChunkedKey live =
                new ChunkedKey(standby.other().cluster(), standby.other().name(pair), pacer, progress)) {
            try {
                copied = live.copy(destination);
            } catch (Chunks.Inexact e) {
                whole = true;
                copied = live.copyWhole(destination, e);
            }
            live.confirm(copied);
        }
        temporary.flush(watch.connection());
        Contents built =
                whole ? copied : new Contents(watch.fingerprint(temporary.name(), element -> {}), copied.deadline());
        if (copied.isAbsent() || !copied.couldBecome(built, watch.now())) {
            // The live name has just gone, or part of the copy was evicted or expired.
            throw new Chunks.Changed();
        }
        return copied;
    }

    /** A call of a script that ends in promote.lua. */
    static Command promotion(Script script, StandbyWrites ordering, KeyStore.Write write, Key from) {
        Key key = ordering.standby().name(write.pair());
        StandbyWrites.Companion companion = ordering.companions(List.of(write)).get(0);
        return script.on(
                List.of(key, companion.hash(), StandbyWrites.discardedIn(key.slot()), from),
                ordering.lock(),
                companion.field(),
                companion.value(),
                write.wanted().contents().deadline());
    }

    private void promote(KeyStore.Write write, ChunkedKey watch, Key from) {
        Key key = standby.name(write.pair());
        Command promote = promotion(PROMOTE, ordering, write, from);
        var unused = ordering.apply(List.of(write), () -> {
            if (ifStill(key, watch, write.key().standby().contents(), promote).number() == 0) {
                throw new Chunks.Changed();
            }
            ordering.made(
                    write.pair(), "RENAME", (write.key().standby().isAbsent() ? 0 : 1) + (write.deletes() ? 0 : 1));
            return new BitSet();
        });
    }

    private ServerReply ifStill(Key key, ChunkedKey watch, Contents seen, Command write) {
        try {
            return watch.ifUnchanged(List.of(write)).get(0);
        } catch (Chunks.Changed e) {
            if (use == StandbyUse.IN_USE || !seen.hasFieldDeadlines()) {
                throw e;
            }
            return ExpiringHash.ifStill(ordering.lock(), standby, key, watch, seen, write);
        }
    }
}
