package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.types.ElementScan;
import dev.retag.engine.value.types.ValueType;

/**
 * A key whose value holds names that change, or may.
 *
 * @param onTarget whether it is a moving key under its new name, and so on the target cluster
 * @param elements how many it has in all, or 0 if that is not known
 * @param bytes the size of those
 */
record Holder(Key key, boolean onTarget, ValueType type, long names, long elements, long bytes) {
    /** A page of this many is likely to be within {@link ElementScan#PAGE_BYTES}, however uneven they are. */
    int firstPage() {
        return bytes <= ElementScan.PAGE_BYTES ? ElementScan.MAX_ELEMENTS : 1;
    }

    /** What one page of it can add to a batch. */
    long pageBytes() {
        return Math.min(bytes, NameRewriter.LONGEST_ELEMENT) + key.length() + 16 * Math.min(elements, 1_000);
    }
}
