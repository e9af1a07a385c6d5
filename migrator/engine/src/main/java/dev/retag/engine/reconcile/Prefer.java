package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;

/**
 * Settles a conflict by the operator's choice. Its key store writes the side that loses.
 *
 * @param conflicts what counts as a conflict
 * @param liveLoses whether that store's standby names are the ones that the application really uses
 */
public record Prefer(Mirror conflicts, boolean liveLoses) implements Policy {
    @Override
    public Action decide(StoredKey key) {
        StoredKey real = liveLoses ? key.reversed() : key;
        Action action = conflicts.decide(real);
        if (action == Action.RETRY) {
            NameReading standby = real.standby();
            boolean untouched =
                    !standby.is(NameReading.State.UNSTEADY) && key.receipt().covers(standby.contents(), standby.at());
            return untouched ? Action.KEEP : Action.RETRY;
        }
        return action != Action.CONFLICT ? Action.KEEP : key.live().isAbsent() ? Action.DELETE : Action.COPY;
    }

    @Override
    public int readingsBeforeWriting() {
        return 2;
    }

    @Override
    public int maxReadings() {
        return 4;
    }
}
