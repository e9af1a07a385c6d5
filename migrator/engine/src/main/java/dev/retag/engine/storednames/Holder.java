package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.types.PageSize;
import dev.retag.engine.value.types.ValueAdapter;

/**
 * A key whose value holds names that change, or may.
 *
 * @param onTarget whether it is a moving key under its new name, and so on the target cluster
 * @param elements how many it has in all, or 0 if that is not known
 * @param bytes the size of those
 */
record Holder(Key key, boolean onTarget, ValueType type, long names, long elements, long bytes) {
    ValueAdapter pages() {
        ValueAdapter adapter = ValueAdapter.of(key, type);
        return bytes <= PageSize.BYTES ? adapter.knownSmall() : adapter;
    }

    /** What one page of it can add to a batch. */
    long pageBytes() {
        return Math.min(bytes, NameRewriter.LONGEST_ELEMENT) + key.length() + 16 * Math.min(elements, 1_000);
    }
}
