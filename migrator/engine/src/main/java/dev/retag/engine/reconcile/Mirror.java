package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import java.util.function.Consumer;

/**
 * Makes the standby name hold what the live name holds, for a copy and a rollback alike.
 *
 * @param requireSound throws unless the rules are safe for this key
 * @param bothWritten whether the application writes both names, and so may be between the two
 * @param adopts whether a standby name that is there without a receipt is the application's own
 * @param cleaning whether a cleanup has begun, which explains an absent name
 * @param exact whether to copy a stream that differs only in its consumers' timestamps
 */
public record Mirror(
        Consumer<NamePair> requireSound,
        boolean bothWritten,
        boolean adopts,
        boolean cleaning,
        boolean exact,
        Look firstLook)
        implements Policy {

    public static Mirror of(Namespace live, boolean bothWritten, boolean cleaning) {
        return new Mirror(live::requireSound, bothWritten, bothWritten && !live.isNew(), cleaning, false, Look.BOTH);
    }

    public Mirror exactly() {
        return new Mirror(requireSound, bothWritten, adopts, cleaning, true, firstLook);
    }

    /** For keys that have no copy yet. */
    public Mirror assumingAbsence() {
        return new Mirror(requireSound, bothWritten, adopts, cleaning, exact, Look.LIVE);
    }

    @Override
    public Action decide(StoredKey key) {
        if (key.has(NameReading.State.UNSTEADY)) {
            return Action.RETRY;
        }
        Contents live = key.live().contents();
        Contents standby =
                key.isBig() && Compare.agree(key) ? live : key.standby().contents();
        if (live.equals(standby) && live.equals(key.receipt().shared())) {
            boolean timesDiffer = exact
                    && key.silent()
                    && !key.isOpaque()
                    && !key.isBig()
                    && !key.live().hasPayloadOf(key.standby().dump());
            return timesDiffer ? Action.COPY : Action.RECORD;
        }
        requireSound.accept(key.pair());
        return Action.decide(
                live,
                standby,
                key.receipt(),
                key.standby().at(),
                () -> cleaning || key.standby().is(NameReading.State.MAYBE_EVICTED));
    }

    /** Copying between an application's two writes would double the second. */
    @Override
    public int readingsBeforeWriting() {
        return bothWritten ? maxReadings() : 1;
    }

    @Override
    public Receipt receipt(StoredKey key) {
        return adopts && !key.standby().isAbsent() && key.receipt().isNone()
                ? key.receipt().asAdopted()
                : key.receipt();
    }
}
