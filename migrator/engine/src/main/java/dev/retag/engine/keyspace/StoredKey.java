package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.format.Fingerprint;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one key. The application uses its live name, and retag writes its standby name.
 *
 * @param reference an old name that the live value holds
 * @param silent whether it can change without an invalidation, as a stream's consumer groups do
 * @param rank the live name's LRU idle time or LFU counter, or -1
 */
public record StoredKey(
        NamePair pair,
        NameReading live,
        NameReading standby,
        Receipt receipt,
        @Nullable Key reference,
        boolean silent,
        long rank) {

    public boolean has(NameReading.State state) {
        return live.is(state) || standby.is(state);
    }

    /** The same key with the roles of its names exchanged. */
    public StoredKey reversed() {
        return new StoredKey(pair, standby, live, receipt, reference, silent, rank);
    }

    public boolean isBig() {
        return live.dump().isBig() || standby.dump().isBig();
    }

    /** The memory of the larger name. */
    public long bytes() {
        return Math.max(live.dump().size(), standby.dump().size());
    }

    /** Whether retag does not know the live value's type. */
    public boolean isOpaque() {
        Fingerprint value = live.contents().value();
        return value != null && value.isOpaque();
    }

    /** Whether the live name differs from the receipt by more than expiry and eviction explain. */
    public boolean wasWritten() {
        return live.isAbsent()
                ? !receipt.expiredBy(live.at()) && !live.is(NameReading.State.MAYBE_EVICTED)
                : !receipt.covers(live.contents(), live.at());
    }

    /** Whether the receipt allows for an absent standby name, or the name may have expired or been evicted. */
    public boolean isStandbyAbsenceExplained() {
        return receipt.covers(Contents.ABSENT, standby.at())
                || receipt.expiredBy(standby.at())
                || standby.is(NameReading.State.MAYBE_EVICTED);
    }
}
