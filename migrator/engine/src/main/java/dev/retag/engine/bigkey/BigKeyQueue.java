package dev.retag.engine.bigkey;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The big keys of a session, and which of them wait to be settled. One that keeps changing is tried less and less often,
 * and then left for the switch. Thread-safe.
 */
public final class BigKeyQueue {
    private static final long QUIET_MS = 2_000;
    private static final int TRIES_BEFORE_THE_HOLD = 2;

    /** A key that has changed within this time is expected to change during a switch. */
    private static final long RESTLESS_MS = 60_000;

    /** A cautious guess, for a key whose copy has not been timed. */
    private static final long BYTES_A_MILLISECOND = 20_000;

    private static final class Entry {
        boolean waiting;
        long bytes;
        long changedAt;
        boolean sawChange;
        boolean silent;
        int failures;

        /** Why the key cannot have a shadow, or empty. */
        String obstacle = "";

        long timedMs = -1;
    }

    private final Map<NamePair, Entry> entries = new LinkedHashMap<>();
    private final Clock clock;
    private volatile boolean used;

    public BigKeyQueue(Clock clock) {
        this.clock = clock;
    }

    public synchronized void add(NamePair pair, long bytes) {
        used = true;
        boolean known = entries.containsKey(pair);
        Entry entry = entries.computeIfAbsent(pair, unused -> new Entry());
        entry.waiting = true;
        entry.sawChange = known;
        entry.bytes = bytes;
        entry.changedAt = clock.millis();
    }

    public synchronized void failed(NamePair pair, long bytes) {
        add(pair, bytes);
        update(pair, entry -> entry.failures++);
    }

    /** Called for every key that is settled, of any size. */
    public void settled(StoredKey key) {
        if (used) {
            synchronized (this) {
                update(key.pair(), entry -> {
                    entry.waiting = false;
                    entry.failures = 0;
                    entry.silent = key.silent();
                });
                if (!key.isBig()) {
                    entries.remove(key.pair());
                }
            }
        }
    }

    /** Takes a key off the queue, because it has a shadow now. */
    synchronized void taken(NamePair pair) {
        update(pair, entry -> entry.waiting = false);
    }

    /** Called when a key has lost its shadow. */
    synchronized void returned(NamePair pair) {
        update(pair, entry -> entry.waiting = true);
    }

    synchronized boolean canFollow(NamePair pair) {
        Entry entry = entries.get(pair);
        return entry != null && entry.obstacle.isEmpty();
    }

    synchronized void cannotFollow(NamePair pair, String obstacle) {
        update(pair, entry -> entry.obstacle = obstacle);
    }

    synchronized void timed(NamePair pair, long ms) {
        update(pair, entry -> entry.timedMs = ms);
    }

    /** The next switch tries every key afresh. */
    synchronized void forgetObstacles() {
        for (Entry entry : entries.values()) {
            entry.obstacle = "";
            entry.timedMs = -1;
        }
    }

    /** The queued keys that have not been written for a while. The wait doubles after each failed copy. */
    public synchronized List<NamePair> quiet() {
        long now = clock.millis();
        return waiting(entry -> now - entry.changedAt > QUIET_MS << Math.min(entry.failures, 7));
    }

    /** The queued keys to try copying now, since they would otherwise lengthen the hold. */
    public synchronized List<NamePair> promising() {
        long now = clock.millis();
        return waiting(entry -> entry.failures < TRIES_BEFORE_THE_HOLD || now - entry.changedAt > QUIET_MS);
    }

    public synchronized List<NamePair> untried() {
        return waiting(entry -> entry.failures == 0);
    }

    /** The keys that a hold will copy whole, and whose copy has not been timed. */
    synchronized List<NamePair> untimed() {
        return where(entry -> (entry.waiting || entry.silent) && !entry.obstacle.isEmpty() && entry.timedMs < 0);
    }

    public synchronized List<NamePair> all() {
        return waiting(entry -> true);
    }

    /** The keys that a hold is likely to have to read. Without CLIENT TRACKING that is every big key. */
    synchronized List<NamePair> dueInHold(boolean tracked) {
        long now = clock.millis();
        return where(entry ->
                !tracked || entry.waiting || entry.silent || (entry.sawChange && now - entry.changedAt < RESTLESS_MS));
    }

    /** How long each queued key would take to copy, the longest first. */
    public synchronized List<WholeCopy> costs() {
        return entries.entrySet().stream()
                .filter(each -> each.getValue().waiting)
                .map(each -> cost(each.getKey(), each.getValue()))
                .sorted(Comparator.comparingLong(WholeCopy::ms).reversed())
                .toList();
    }

    private static WholeCopy cost(NamePair pair, Entry entry) {
        return new WholeCopy(
                pair,
                entry.timedMs >= 0 ? entry.timedMs : entry.bytes / BYTES_A_MILLISECOND,
                entry.obstacle.isEmpty() ? "it has no up-to-date copy" : entry.obstacle);
    }

    private void update(NamePair pair, Consumer<Entry> change) {
        Entry entry = entries.get(pair);
        if (entry != null) {
            change.accept(entry);
        }
    }

    private List<NamePair> waiting(Predicate<Entry> test) {
        return where(entry -> entry.waiting && test.test(entry));
    }

    private List<NamePair> where(Predicate<Entry> test) {
        return entries.entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
