package dev.retag.engine.sync;

import dev.retag.client.names.Key;
import dev.retag.engine.copy.Marks;
import dev.retag.engine.copy.Outcome;
import dev.retag.engine.copy.Pair;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What is known about the keys since the last full pass began. Thread-safe. */
public final class Ledger {
    private static final int MOST_CONFLICTS = 20_000;
    private static final int MOST_STREAMS = 100_000;
    private static final int EXAMPLES = 10;

    private final Marks conflicts = new Marks(MOST_CONFLICTS);
    private final Marks references = new Marks(MOST_CONFLICTS);
    private final Map<Pair, Key> examples = new ConcurrentHashMap<>();
    private final Marks streams = new Marks(MOST_STREAMS);
    private final Marks opaque = new Marks(MOST_CONFLICTS);
    private final Set<Pair> changing = ConcurrentHashMap.newKeySet();
    private final BigQueue big = new BigQueue();
    private volatile @Nullable List<Key> staying;

    void note(Outcome outcome) {
        Pair pair = outcome.pair();
        switch (outcome.result()) {
            case BIG -> big.add(pair, outcome.bytes());
            case CHANGING -> changing.add(pair);
            default -> {
                big.remove(pair);
                conflicts.set(pair, outcome.result() == Outcome.Result.CONFLICT);
                streams.set(pair, outcome.isStream());
                opaque.set(pair, outcome.isOpaque());
                references.set(pair, outcome.reference() != null);
                if (outcome.reference() != null && examples.size() < EXAMPLES) {
                    examples.put(pair, outcome.reference());
                } else if (outcome.reference() == null && !examples.isEmpty()) {
                    examples.remove(pair);
                }
            }
        }
    }

    public Marks conflicts() {
        return conflicts;
    }

    /** How many keys hold an old name in their value. */
    public long references() {
        return references.count();
    }

    public List<String> referenceExamples() {
        return examples.entrySet().stream()
                .map(example -> example.getKey().oldName() + " holds " + example.getValue())
                .sorted()
                .toList();
    }

    /** No feed reports a change to a consumer group, so each of these is settled inside the hold. */
    public Marks streams() {
        return streams;
    }

    /** The keys of the source tags that no rule moves, as the pass listed them. Null if there were too many. */
    public @Nullable List<Key> staying() {
        return staying;
    }

    void staying(@Nullable List<Key> names) {
        staying = names;
    }

    public long opaque() {
        return opaque.count();
    }

    /** The big keys that are left for the hold, and the milliseconds that each would take. */
    public Map<Pair, Long> unsettledBig() {
        return big.costsMs();
    }

    BigQueue big() {
        return big;
    }

    /** Keys whose write found them changed. */
    List<Pair> takeChanging() {
        List<Pair> taken = List.copyOf(changing);
        taken.forEach(changing::remove);
        return taken;
    }
}
