package dev.retag.engine.copy;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The keys of which something is true. Beyond a bound they are counted but no longer named. Thread-safe. */
public final class Marks {
    private final Set<Pair> named = ConcurrentHashMap.newKeySet();
    private final AtomicLong unnamed = new AtomicLong();
    private final int most;

    public Marks(int most) {
        this.most = most;
    }

    public void set(Pair pair, boolean marked) {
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

    public List<Pair> named() {
        return List.copyOf(named);
    }

    /** The first few, by old name. */
    public List<Pair> first(int count) {
        return named.stream()
                .sorted(Comparator.comparing(Pair::oldName))
                .limit(count)
                .toList();
    }
}
