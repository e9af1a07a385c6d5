package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.engine.analyze.draft.family.Family;
import dev.retag.engine.analyze.draft.family.FamilyTree;
import dev.retag.engine.analyze.draft.family.KeyTally;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.check.layout.Libraries;
import dev.retag.engine.check.layout.LibraryFinder;
import dev.retag.engine.check.layout.RedissonSigns;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The closer look at one tag: its totals, its families, and which of its keys the application uses together. */
public final class TagProfile {
    private final Key tag;
    private final KeyTally tally = new KeyTally();
    private final boolean withFamilies;
    private final FamilyTree tree = new FamilyTree();

    private final Set<String> usedShapes = new HashSet<>();
    private final Map<List<String>, Use> uses = new LinkedHashMap<>();
    private final LibraryFinder finder = new LibraryFinder();
    private Libraries libraries = Libraries.NONE;
    private long commands;
    private Predicate<Key> madeIndependent = key -> false;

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

    /**
     * Called after the traffic too, since a lock or a channel shows only there. Any sign of Redisson counts, since rules
     * for companions that never come do no harm.
     *
     * @param redissonInTraffic whether it has shown on any tag
     */
    public void recognizeLibraries(Cluster cluster, boolean redissonInTraffic) {
        RedissonSigns signs = new RedissonSigns(cluster);
        libraries = finder.confirm(
                cluster,
                unit -> true,
                keys -> redissonInTraffic || signs.hasTakenLocks(keys) || signs.hasEncoded(keys));
    }

    Libraries libraries() {
        return libraries;
    }

    public boolean hasFamilies() {
        return withFamilies;
    }

    /** Takes one kind of operation on this tag. Kinds that differ only in words which turn out to be ids become one. */
    public void observe(KeyedOperation whole, long calls, Set<String> clients) {
        KeyedOperation operation = whole.only(key -> key.slot() == tag.slot());
        if (!withFamilies || operation.keys().size() < 2) {
            return;
        }
        operation.keys().stream().filter(this::holds).forEach(key -> {
            tree.mention(key);
            finder.offer(key);
        });
        List<String> shapes = operation.keys().stream()
                .map(key -> holds(key) ? Shapes.display(read(key).shape(), tag) : KeyShape.of(key))
                .distinct()
                .toList();
        uses.merge(kindOf(operation), new Use(operation, shapes, calls, clients, true), Use::plus);
    }

    /** The command, and each key's family, tie and pattern of equal ids. Only the first few ids are told apart. */
    private List<String> kindOf(KeyedOperation operation) {
        Map<String, Integer> numbers = new HashMap<>();
        Set<String> kind = new LinkedHashSet<>(List.of(operation.command()));
        for (KeyedOperation.Operand operand : operation.operands()) {
            FamilyTree.Member reading = read(operand.key());
            List<Integer> pattern = reading.ids().stream()
                    .map(id -> Math.min(4, numbers.computeIfAbsent(id, unused -> numbers.size())))
                    .toList();
            kind.add(reading.shape() + pattern + operand.use().tie() + Math.min(4, operand.nested()));
        }
        return List.copyOf(kind);
    }

    /** Takes how many commands the tag was seen to get, and the keys of some commands on any tag. */
    public void observeLoad(long seenCommands, List<Key> sample) {
        commands += seenCommands;
        sample.stream()
                .filter(this::holds)
                .forEach(key -> usedShapes.add(read(key).shape()));
    }

    /** Takes which keys the plans of earlier jobs list as independent. */
    public void inherit(Predicate<Key> independent) {
        madeIndependent = independent;
    }

    boolean wasMadeIndependent(Family family) {
        return madeIndependent.test(family.example());
    }

    long commands() {
        return commands;
    }

    /** Whether the sample of the traffic has a key of this family. */
    boolean isInUse(Family family) {
        return usedShapes.contains(family.shape());
    }

    /** A key of another tag, or of none, has no family here. */
    FamilyTree.Member read(Key key) {
        return holds(key) ? tree.read(key) : new FamilyTree.Member("", List.of());
    }

    private boolean holds(Key key) {
        return tag.equals(key.tag());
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

    public KeyTally tally() {
        return tally;
    }
}
