package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.state.Receipt;
import org.jspecify.annotations.Nullable;

/** What a command wants for a key. Pure: it sees only what was read. */
public interface Policy {
    Action decide(StoredKey key);

    /** Which names to read first. If that does not justify a write, both names are read. */
    default Look firstLook() {
        return Look.BOTH;
    }

    /** How many readings of a small key must call for a write before it is made. */
    default int readingsBeforeWriting() {
        return 1;
    }

    /** The most readings of one key. The two names are not read in one instant, so one alone shows no conflict. */
    default int maxReadings() {
        return 3;
    }

    /** The receipt that a write or a record updates, or null to leave the stored one alone. */
    default @Nullable Receipt receipt(StoredKey key) {
        return key.receipt();
    }
}
