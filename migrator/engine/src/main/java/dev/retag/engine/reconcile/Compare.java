package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.state.Contents;
import dev.retag.engine.value.format.Fingerprint;
import java.util.Objects;

/**
 * Only tells whether the two names agree.
 *
 * @param exactDeadlines false where the application writes both names, and so sets deadlines a moment apart
 */
public record Compare(boolean exactDeadlines) implements Policy {
    /** Whether the names differ at most by hash fields that have expired between the two readings. */
    static boolean agree(StoredKey key) {
        Contents live = key.live().contents();
        Contents standby = key.standby().contents();
        return live.equalsAt(standby, key.live().at())
                && live.equalsAt(standby, key.standby().at());
    }

    @Override
    public Action decide(StoredKey key) {
        Contents live = key.live().contents();
        Contents standby = key.standby().contents();
        boolean same = agree(key)
                || (isGone(key.live()) && isGone(key.standby()))
                || key.receipt().pairs(live, standby)
                || (!exactDeadlines
                        && Objects.equals(live.value(), standby.value())
                        && live.hasNearlyTheDeadlineOf(standby));
        return same && !key.has(NameReading.State.UNSTEADY) ? Action.KEEP : Action.CONFLICT;
    }

    /** A hash whose every field has expired can linger until its server gets round to it. */
    static boolean isGone(NameReading reading) {
        Fingerprint value = reading.contents().value();
        return value == null || value.emptyBy(reading.at());
    }

    @Override
    public int maxReadings() {
        return 1;
    }
}
