package dev.retag.engine.sync;

import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Outcome;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session's {@link SilentKeys}, which it has only while a switch is near. Used by the session's thread. */
final class SilentLane {
    private static final int KEYS_A_TURN = 1_000;

    private volatile @Nullable SilentKeys watch;

    boolean isOn() {
        return watch != null;
    }

    /**
     * On the first call, hands every key to {@code turn} in batches, to have its two names compared. A hold need then
     * look only for changes.
     */
    SilentKeys begin(Supplier<SilentKeys> open, List<NamePair> all, Consumer<List<NamePair>> turn) {
        SilentKeys keys = watch;
        if (keys == null) {
            keys = open.get();
            watch = keys;
            for (int from = 0; from < all.size(); from += KEYS_A_TURN) {
                turn.accept(all.subList(from, Math.min(all.size(), from + KEYS_A_TURN)));
            }
        }
        return keys;
    }

    /** Safe to call from any thread. */
    void note(Outcome outcome) {
        SilentKeys keys = watch;
        if (keys != null) {
            StoredKey key = outcome.key();
            boolean equal = outcome.result() == Outcome.Result.EQUAL;
            keys.note(
                    key,
                    outcome.wrote()
                            || (equal && key.live().hasPayloadOf(key.standby().dump())));
        }
    }

    /** Returns once every key that MONITOR has shown changed so far is in the backlog. */
    void barrier() {
        SilentKeys keys = watch;
        if (keys != null) {
            keys.barrier();
        }
    }

    /** Of all the silent keys, those that a hold has to settle although the backlog has not named them. */
    List<NamePair> inDoubt(List<NamePair> all, Pacer pacer) {
        SilentKeys keys = watch;
        return keys == null ? all : keys.read(all, pacer);
    }

    /** Turns MONITOR off, without a round trip. */
    void end() {
        SilentKeys keys = watch;
        watch = null;
        if (keys != null) {
            keys.close();
        }
    }
}
