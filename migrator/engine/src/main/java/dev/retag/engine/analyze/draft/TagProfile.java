package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.layout.LibraryFinder;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Commands;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The closer look at one tag: its totals, its families, and which of its keys the application uses together. */
public final class TagProfile {
    private static final int MAX_KEPT_BYTES = 512 << 10;
    private static final int KEY_OVERHEAD = 64;

    /** The keys of one operation. */
    record Use(String command, List<Key> keys) {
        boolean isBrokenBy(Mapping mapping) {
            return Sighting.crossSlot(mapping, false, command, keys, "") != null;
        }

        String reason() {
            return "used with other keys, as in " + command + " "
                    + keys.stream().limit(3).map(Key::toString).collect(Collectors.joining(" "));
        }
    }

    private final Key tag;
    private final Tally tally = new Tally();
    private final boolean withFamilies;
    private final FamilyTree tree = new FamilyTree();
    private final Map<List<String>, Use> uses = new LinkedHashMap<>();
    private final LibraryFinder finder = new LibraryFinder();
    private Libraries libraries = Libraries.NONE;
    private long keptBytes;

    public TagProfile(Key tag, boolean withFamilies) {
        this.tag = tag;
        this.withFamilies = withFamilies;
    }

    public void add(Key key, @Nullable KeyStats stats) {
        tally.add(stats);
        if (withFamilies) {
            tree.add(key, stats);
            finder.offer(key);
        }
    }

    /** Called after the last stored key, so that traffic is read by the families that those keys gave. */
    public void settle() {
        tree.settle();
    }

    /** Called after the traffic too, since a lock or a channel shows only there. */
    void recognizeLibraries(Commands cluster) {
        libraries = finder.confirm(cluster, unit -> true);
    }

    Libraries libraries() {
        return libraries;
    }

    public boolean hasFamilies() {
        return withFamilies;
    }

    /** Remembers one example of each way in which keys are used together. */
    public void observe(String command, List<Key> keys) {
        if (!withFamilies || forgotUses()) {
            return;
        }
        Map<String, Key> kinds = kindsOf(keys);
        List<Key> examples = List.copyOf(kinds.values());
        if (uses.putIfAbsent(new ArrayList<>(kinds.keySet()), new Use(command, examples)) == null) {
            examples.stream().filter(this::holds).forEach(key -> {
                tree.mention(key);
                finder.offer(key);
            });
            keptBytes += examples.stream()
                    .mapToLong(key -> key.length() + KEY_OVERHEAD)
                    .sum();
        }
    }

    /**
     * One key for each family and pattern of equal ids. Only the first few ids are told apart, so an MGET of a thousand
     * orders is of the same kind as one of ten.
     */
    private Map<String, Key> kindsOf(List<Key> keys) {
        Map<String, Integer> numbers = new HashMap<>();
        Map<String, Key> kinds = new LinkedHashMap<>();
        for (Key key : keys) {
            FamilyTree.Member reading = read(key);
            List<Integer> pattern = reading.ids().stream()
                    .map(id -> Math.min(4, numbers.computeIfAbsent(id, unused -> numbers.size())))
                    .toList();
            kinds.putIfAbsent(reading.shape() + pattern, key);
        }
        return kinds;
    }

    /** A key of another tag, or of none, has no family here. */
    FamilyTree.Member read(Key key) {
        return holds(key) ? tree.read(key) : new FamilyTree.Member("", List.of());
    }

    private boolean holds(Key key) {
        return tag.equals(key.tag());
    }

    /** Whether there were more ways of use than could be kept. */
    boolean forgotUses() {
        return keptBytes > MAX_KEPT_BYTES;
    }

    List<Use> uses() {
        return List.copyOf(uses.values());
    }

    public List<Family> families() {
        return tree.families();
    }

    public Key tag() {
        return tag;
    }

    public Tally tally() {
        return tally;
    }
}
