package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;

/** How one key was settled. It holds the key's values, so it is not to be kept. */
public record Outcome(StoredKey key, Result result) {
    public enum Result {
        /** Nothing had to be written. */
        EQUAL,
        /** The live name had been written or deleted, and the standby name now has that too. */
        WRITTEN,
        /** The standby name was written, though nobody had written the live one: an expiry or an eviction. */
        TIDIED,
        CONFLICT,
        /** Too big for DUMP, and so not read: see {@link Settler#settleBig}. */
        BIG,
        /** It kept changing, and must be settled again. */
        CHANGING
    }

    public NamePair pair() {
        return key.pair();
    }

    public boolean wrote() {
        return result == Result.WRITTEN || result == Result.TIDIED;
    }
}
