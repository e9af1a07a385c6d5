package dev.retag.engine.reconcile;

import dev.retag.engine.keyspace.NamePair;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A set of keys that holds a bounded number of names, and only counts the rest. Thread-safe. */
public final class BoundedKeySet {
    private final Set<NamePair> named = ConcurrentHashMap.newKeySet();
    private final AtomicLong unnamed = new AtomicLong();
    private final int most;

    public BoundedKeySet(int most) {
        this.most = most;
    }

    public void set(NamePair pair, boolean marked) {
        if (!marked) {
            if (!named.isEmpty()) {
                named.remove(pair);
            }
        } else if (named.size() < most) {
            named.add(pair);
        } else if (!named.contains(pair)) {
            unnamed.incrementAndGet();
        }
    }

    public long count() {
        return named.size() + unnamed.get();
    }

    /** Whether {@link #named} has them all. */
    public boolean isComplete() {
        return unnamed.get() == 0;
    }

    public List<NamePair> named() {
        return List.copyOf(named);
    }

    /** The first few, by old name. */
    public List<NamePair> first(int count) {
        return named.stream()
                .sorted(Comparator.comparing(NamePair::oldName))
                .limit(count)
                .toList();
    }

    /**
     * Whether the set overflowed and has since lost over half its names, so that the count of the rest may be out of
     * date.
     */
    public boolean isStale() {
        return !isComplete() && named.size() < most / 2;
    }
}
