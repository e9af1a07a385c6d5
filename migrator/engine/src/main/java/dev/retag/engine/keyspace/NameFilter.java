package dev.retag.engine.keyspace;

import dev.retag.engine.state.Receipts;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A Bloom filter of keys, with one hash and at most 2 MB. A false positive costs its users one more read. */
public final class NameFilter {
    private final BitSet hashes = new BitSet();

    public synchronized void add(NamePair pair) {
        hashes.set(Receipts.order(pair.newName()));
    }

    public record Split(List<NamePair> neverAdded, List<NamePair> maybeAdded) {}

    public synchronized Split split(List<NamePair> pairs) {
        if (hashes.isEmpty()) {
            return new Split(pairs, List.of());
        }
        Split split = new Split(new ArrayList<>(pairs.size()), new ArrayList<>());
        for (NamePair pair : pairs) {
            (hashes.get(Receipts.order(pair.newName())) ? split.maybeAdded : split.neverAdded).add(pair);
        }
        return split;
    }
}
