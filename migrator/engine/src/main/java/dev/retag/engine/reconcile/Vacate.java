package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;

/**
 * Deletes a standby name and its receipt to make way for a shadow, wherever {@link Mirror} would overwrite it. With
 * neither, the key counts as not copied yet, so a runner may die after this step without causing a conflict.
 */
public record Vacate(Mirror mirror) implements Policy {
    @Override
    public Action decide(StoredKey key) {
        NameReading standby = key.standby();
        if (standby.is(NameReading.State.UNSTEADY)) {
            return Action.RETRY;
        }
        mirror.requireSound().accept(key.pair());
        if (standby.isAbsent() && key.receipt().isNone()) {
            return Action.KEEP;
        }
        boolean explained = standby.isAbsent()
                ? mirror.has(Mirror.Option.AFTER_CLEANUP) || key.isStandbyAbsenceExplained()
                : key.receipt().covers(standby.contents(), standby.at());
        return explained ? Action.DELETE : Action.CONFLICT;
    }

    @Override
    public Look firstLook() {
        return Look.STANDBY;
    }

    @Override
    public int maxReadings() {
        return 1;
    }
}
