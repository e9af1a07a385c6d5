package dev.retag.engine.sync;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.BigKeyQueue;
import dev.retag.engine.bigkey.WholeCopy;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.reconcile.BoundedKeySet;
import dev.retag.engine.reconcile.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What is known about the keys since the last full pass began. Thread-safe. */
public final class SyncFindings {
    private static final int MAX_CONFLICTS = 20_000;
    private static final int MAX_SILENT = 100_000;
    private static final int EXAMPLES = 10;
    private static final int MAX_OTHER_BYTES = 4 << 20;
    private static final int BYTES_BESIDE_A_NAME = 48;

    private final BoundedKeySet conflicts = new BoundedKeySet(MAX_CONFLICTS);
    private final BoundedKeySet references = new BoundedKeySet(MAX_CONFLICTS);
    private final Map<NamePair, Key> examples = new ConcurrentHashMap<>();
    private final BoundedKeySet silent = new BoundedKeySet(MAX_SILENT);
    private final BoundedKeySet opaque = new BoundedKeySet(MAX_CONFLICTS);
    private final Set<NamePair> changing = ConcurrentHashMap.newKeySet();
    private final BigKeyQueue big;
    private final List<Key> others = new ArrayList<>();
    private long otherBytes;

    SyncFindings(BigKeyQueue big) {
        this.big = big;
    }

    void note(Outcome outcome) {
        StoredKey key = outcome.key();
        NamePair pair = key.pair();
        if (outcome.result() == Outcome.Result.BIG) {
            big.add(pair, key.bytes());
        } else if (outcome.result() == Outcome.Result.CHANGING && key.isBig()) {
            big.failed(pair, key.bytes());
        } else if (outcome.result() == Outcome.Result.CHANGING) {
            changing.add(pair);
        } else {
            big.settled(key);
            conflicts.set(pair, outcome.result() == Outcome.Result.CONFLICT);
            silent.set(pair, key.silent());
            opaque.set(pair, key.isOpaque());
            noteReference(key);
        }
    }

    /** Records a key that has a shadow. Its standby name is absent, so it cannot be in conflict. */
    void noteUnsettled(StoredKey key) {
        conflicts.set(key.pair(), false);
        noteReference(key);
    }

    private void noteReference(StoredKey key) {
        references.set(key.pair(), key.reference() != null);
        if (key.reference() != null && examples.size() < EXAMPLES) {
            examples.put(key.pair(), key.reference());
        } else if (key.reference() == null && !examples.isEmpty()) {
            examples.remove(key.pair());
        }
    }

    synchronized void passedOver(List<Key> names) {
        for (Key name : names) {
            if (otherBytes <= MAX_OTHER_BYTES) {
                others.add(name);
                otherBytes += name.length() + BYTES_BESIDE_A_NAME;
            }
        }
    }

    /** The pass's listing of the source tags, without the keys that move. Null if there were too many. */
    public synchronized @Nullable List<Key> otherKeys() {
        return otherBytes > MAX_OTHER_BYTES ? null : others;
    }

    public BoundedKeySet conflicts() {
        return conflicts;
    }

    /** How many keys hold an old name in their value. */
    public long references() {
        return references.count();
    }

    /** For a few of those keys, one name that each holds. */
    public Map<Key, Key> referenceExamples() {
        Map<Key, Key> byHolder = new TreeMap<>();
        examples.forEach((pair, name) -> byHolder.put(pair.oldName(), name));
        return byHolder;
    }

    /** Streams and the like. No feed reports all their changes, so each is settled inside the hold. */
    public BoundedKeySet silent() {
        return silent;
    }

    public long opaque() {
        return opaque.count();
    }

    /** The big keys that are left for the hold, the slowest first. */
    public List<WholeCopy> unsettledBig() {
        return big.costs();
    }

    /**
     * Whether a set overflowed and has since shrunk, so that only another pass can tell how many keys still block a
     * switch.
     */
    boolean needsRecount() {
        return conflicts.isStale() || references.isStale() || silent.isStale();
    }

    /** Takes the keys whose compare-and-set failed. */
    List<NamePair> takeChanging() {
        List<NamePair> taken = List.copyOf(changing);
        taken.forEach(changing::remove);
        return taken;
    }
}
