package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Scans of key names, and the findings about which names exist. */
public final class NameScans {
    private static final int REMEMBERED = 10_000;
    private static final long REMEMBERED_BYTES = 8 << 20;

    private NameScans() {}

    /**
     * Lists each key once, in batches of the pacer's size. SCAN repeats keys only when a table shrinks under it, and
     * then those of the buckets it has just left, so remembering the latest names is enough.
     */
    public static void once(Cluster cluster, KeyScan.Scope scope, Pacer pacer, Consumer<List<Key>> page) {
        Latest latest = new Latest();
        try (KeyScan scan = new KeyScan(cluster, scope, "", pacer::keysAtOnce)) {
            for (List<Key> keys = scan.next(); keys != null; keys = scan.next()) {
                keys.removeIf(key -> !latest.add(key));
                inBatches(keys, pacer, page);
            }
        }
    }

    /** The same, with as many batches under way as the pace allows, so that retag and the servers work at once. */
    public static void overlapped(Cluster cluster, KeyScan.Scope scope, Pacer pacer, Consumer<List<Key>> page) {
        pacer.overlap(batches -> once(cluster, scope, pacer, batches), page);
    }

    /** Waits out a pause before each batch, but takes nothing from the key rate, which counts values read. */
    static void inBatches(List<Key> keys, Pacer pacer, Consumer<List<Key>> batch) {
        pacer.inBatches(keys, some -> {
            pacer.admit(0);
            batch.accept(some);
        });
    }

    /** The keys that already stand under a new name in these slots. */
    static Examples taken(Cluster target, Plan plan, SlotSet slots, Pacer pacer) {
        return target.retrying(() -> {
            Examples taken = new Examples();
            once(target, KeyScan.Scope.of(plan.mapping().targets()).within(slots), pacer, keys -> {
                for (Key key : keys) {
                    if (slots.contains(key.slot()) && plan.mapping().back(key) != null) {
                        taken.add(key::toString);
                    }
                }
            });
            return taken;
        });
    }

    /** Scans the whole target for keys that have one of the plan's new names. */
    public static Optional<Finding> targetExists(Cluster target, Plan plan, Pacer pacer) {
        return targetExists(plan, taken(target, plan, SlotSet.ALL, pacer));
    }

    static Optional<Finding> targetExists(Plan plan, Examples taken) {
        if (taken.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.TARGET_EXISTS.found(
                plan,
                "A new name is already in use by " + Words.count(taken.count(), "key") + ".",
                "They may be the only copy: if an earlier job moved them there, take its rule out of this plan. Otherwise choose another \"to\". If the application already writes"
                        + " both names, add target-exists to \"accept\": equal keys are then adopted, and the others are reported as conflicts.",
                taken.count(),
                taken.examples()));
    }

    /** @param size what they take, or empty if they were not sized */
    static Finding unmatched(Plan plan, Examples keys, String size) {
        return FindingCode.UNMATCHED.found(
                plan,
                "No pattern matches " + Words.count(keys.count(), "key") + (size.isEmpty() ? "" : " (" + size + ")")
                        + " in the source tags. Such keys stay where they are.",
                "Add a rule for those that should move, and list the others under \"keep\".",
                keys.count(),
                keys.examples());
    }

    static Finding noMatch(Plan plan) {
        return FindingCode.NO_MATCH.found(
                plan,
                "No key matches any rule.",
                "Check the URL, and each \"from\" against real names, with any prefix that a client library adds;"
                        + " retag analyze lists them. <name> never spans a colon, <name*> does. If the keys are still to"
                        + " come, add no-match to \"accept\".",
                0,
                plan.mapping().rules().stream()
                        .map(rule -> "nothing matches " + Key.of(rule.from()))
                        .toList());
    }

    private static final class Latest {
        private Set<Key> newer = new HashSet<>();
        private Set<Key> older = Set.of();
        private long bytes;

        boolean add(Key key) {
            bytes += key.length();
            if (newer.size() == REMEMBERED || bytes > REMEMBERED_BYTES) {
                bytes = 0;
                older = newer;
                newer = new HashSet<>(2 * REMEMBERED);
            }
            return !older.contains(key) && newer.add(key);
        }
    }
}
