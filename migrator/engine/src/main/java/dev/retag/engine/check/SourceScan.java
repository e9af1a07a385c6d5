package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.storednames.SourceTags;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The dry run's one pass over the source tags: it sizes every key, counts it, and searches its value. */
final class SourceScan {
    final SourceCensus census;
    final ReferenceSearch references;

    /** The keys that already stand under a new name. */
    final Examples taken = new Examples();

    /** The keys whose values were read, and how long the pass took. */
    long keysRead;

    long elapsedMs;

    private final ClusterPair clusters;
    private final Mapping mapping;
    private final SourceTags tags;
    private final Underway underway;

    /** Whether each new name is looked up, so that its memory is not forecast a second time. */
    private final boolean copiesExist;

    private SourceScan(
            ClusterPair clusters, Plan plan, Underway underway, boolean copiesExist, Pacer pacer, Progress progress) {
        this.clusters = clusters;
        this.mapping = plan.mapping();
        this.tags = new SourceTags(mapping);
        this.underway = underway;
        this.copiesExist = copiesExist;
        this.census = new SourceCensus(plan, !clusters.separate());
        this.references = new ReferenceSearch(clusters.source(), plan, pacer, progress);
    }

    /** One scan of the nodes that hold old names also finds the new names there. The other nodes are asked first. */
    static SourceScan take(
            ClusterPair clusters,
            Plan plan,
            Underway underway,
            SearchScope where,
            Pacer pacer,
            Progress progress,
            Consumer<Key> listed) {
        SlotSet unstarted = SlotSet.ALL.minus(underway.started());
        SlotSet shared = Preflight.sharedSlots(clusters, plan.mapping()).intersect(unstarted);
        Examples elsewhere = NameScans.taken(clusters.target(), plan, unstarted.minus(shared), pacer);
        Function<Boolean, SourceScan> pass = copiesExist -> clusters.source()
                .retrying(() -> new SourceScan(clusters, plan, underway, copiesExist, pacer, progress)
                        .scan(where, shared, pacer, progress, listed));
        SourceScan scan = pass.apply(underway.hasBegun() || !elsewhere.isEmpty());
        if (!scan.copiesExist && !scan.taken.isEmpty()) {
            scan = pass.apply(true);
        }
        scan.taken.addAll(elsewhere);
        return scan;
    }

    private SourceScan scan(SearchScope where, SlotSet newSlots, Pacer pacer, Progress progress, Consumer<Key> listed) {
        KeyScan.Scope scope = where == SearchScope.ALL ? KeyScan.Scope.ALL : KeyScan.Scope.tagsOf(mapping.sources());
        progress.begin("reading keys", 0, expectedKeys(clusters.source(), scope));
        long started = System.nanoTime();
        TopologyStamp newNames = TopologyStamp.of(clusters.source(), newSlots);
        KeyScan.Scope both =
                newSlots.isEmpty() ? scope : Preflight.anywhere(scope, KeyScan.Scope.of(mapping.targets()));
        NameScans.overlapped(clusters.source(), both, pacer, page -> {
            synchronized (this) {
                for (Key name : page) {
                    listed.accept(name);
                    if (newSlots.contains(name.slot()) && mapping.back(name) != null) {
                        taken.add(name::toString);
                    }
                }
            }
            read(page, where);
        });
        newNames.confirm(clusters.source());
        elapsedMs = (System.nanoTime() - started) / 1_000_000;
        return this;
    }

    /** For the progress bar; 0 where the scope is a part of every slot, or the servers will not count. */
    private static long expectedKeys(Cluster source, KeyScan.Scope scope) {
        if (scope.slots().equals(SlotSet.ALL) && !scope.equals(KeyScan.Scope.ALL)) {
            return 0;
        }
        return SlotCounts.read(source)
                .map(counts ->
                        scope.slots().stream().mapToLong(slot -> counts[slot]).sum())
                .orElse(0L);
    }

    /** The keys that move are put first, each at the index of its new name. */
    private void read(List<Key> page, SearchScope where) {
        Predicate<Key> stays = where.staying(clusters, mapping);
        List<Key> keys = new ArrayList<>(page.size());
        List<Key> newNames = new ArrayList<>(page.size());
        for (Key key : page) {
            Key renamed = mapping.forward(key);
            if (renamed != null) {
                keys.add(newNames.size(), key);
                newNames.add(renamed);
            } else if (stays.test(key)) {
                keys.add(key);
            }
        }
        if (keys.isEmpty()) {
            return;
        }
        List<KeyStats> stats = measure(keys);
        List<Reply> copies = copiesExist
                ? clusters.target()
                        .callAll(newNames.stream()
                                .map(name -> Command.of("EXISTS", name))
                                .toList())
                : List.of();
        count(keys, newNames, stats, copies);
    }

    /** Searches the values, which also show type and deadline. Only the few that were not read whole are asked. */
    private List<KeyStats> measure(List<Key> keys) {
        List<@Nullable KeyStats> read = references.inspect(keys);
        List<Key> unread = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            if (read.get(i) == null) {
                unread.add(keys.get(i));
            }
        }
        Iterator<KeyStats> asked = KeyStats.read(clusters.source(), unread).iterator();
        List<KeyStats> stats = new ArrayList<>(keys.size());
        for (KeyStats known : read) {
            stats.add(known != null ? known : asked.next());
        }
        return stats;
    }

    private synchronized void count(List<Key> keys, List<Key> newNames, List<KeyStats> stats, List<Reply> copies) {
        for (int i = 0; i < keys.size(); i++) {
            KeyStats stat = stats.get(i);
            if (stat.bytes() == 0) {
                continue;
            }
            if (i >= newNames.size()) {
                if (tags.contain(keys.get(i))) {
                    census.staying(keys.get(i), stat);
                }
            } else if (underway.switched().contains(newNames.get(i).slot())) {
                census.leftOver(keys.get(i), stat);
            } else {
                census.moving(
                        keys.get(i),
                        newNames.get(i),
                        stat,
                        copiesExist && copies.get(i).number() > 0);
            }
        }

        keysRead += keys.size();
    }
}
