package dev.retag.engine.job;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.cluster.KeyScan;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** Keys that exist under their old names although the job is done. Something still uses those names. */
public final class LateNames {
    private static final int MAX_NAMES = 1_000;

    private LateNames() {}

    /** The first thousand such keys. */
    public static List<NamePair> find(Namespace oldNames) {
        return find(oldNames, () -> false);
    }

    /** The keys that SCAN finds before {@code enough} says that it has taken too long. */
    public static List<NamePair> find(Namespace oldNames, BooleanSupplier enough) {
        return oldNames.cluster().retrying(() -> {
            Set<NamePair> found = new TreeSet<>(Comparator.comparing(NamePair::oldName));
            try (KeyScan scan = new KeyScan(oldNames.cluster(), oldNames.scope(SlotSet.ALL), "")) {
                for (List<Key> page = scan.next();
                        page != null;
                        page = found.size() < MAX_NAMES && !enough.getAsBoolean() ? scan.next() : null) {
                    page.stream().map(oldNames::pairOf).filter(Objects::nonNull).forEach(found::add);
                }
            }
            return found.stream().limit(MAX_NAMES).toList();
        });
    }
}
