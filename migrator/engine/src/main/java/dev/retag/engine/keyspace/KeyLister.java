package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Workers;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.KeyPages;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.TopologyStamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Takes every key through a pool of workers. While they work through one window of names, the next is listed. Batches
 * that run at the same time never share a key.
 */
public final class KeyLister implements KeyListing {

    /** Old names with a tag of their own are in one slot for each tag. */
    private static final int MAX_DRAINED_SLOTS = 64;

    /** The workers wait while the first window is listed. A small one saves a million keys about 0.1 seconds. */
    private static final int FIRST_WINDOW_KEYS = 4_000;

    enum Breadth {
        MOVING_KEYS,

        /** The visitor also sees the keys that stay in the source tags, which saves the source a scan for them. */
        WHOLE_TAGS
    }

    private record Listed(NameWindow window, String position, boolean last) {}

    private final Namespace side;
    private final SlotSet slots;
    private final SlotSet orphanSlots;
    private final Breadth breadth;
    private final KeyScan.Scope scope;
    private final KeyPages.Source source;

    /** The slots of the nodes that are scanned anyway. Their orphans need no scan of their own. */
    private final SlotSet scanned;

    /**
     * No slot may move meanwhile. For {@code orphanSlots} the caller must confirm that.
     *
     * @param slots target slots; keys that move elsewhere are passed over
     * @param orphanSlots slots in which to list orphans too: keys that exist only under their other name
     */
    KeyLister(Namespace side, SlotSet slots, SlotSet orphanSlots, Breadth breadth, KeyPages.Source source) {
        this.source = source;
        this.side = side;
        this.slots = slots;
        this.orphanSlots = orphanSlots;
        this.breadth = breadth;
        KeyScan.Scope wide = side.scope(slots);
        this.scanned = side.clusters().separate() || orphanSlots.isEmpty()
                ? SlotSet.NONE
                : side.cluster().topology().slotsBeside(wide.slots());
        KeyScan.Scope others = side.other().scope(orphanSlots);
        if (!others.within(scanned).slots().isEmpty()) {
            wide = wide.alsoMatching(others);
        }
        this.scope = breadth == Breadth.WHOLE_TAGS ? wide.alsoMatching(KeyScan.Scope.tagsOf(side.patterns())) : wide;
    }

    @Override
    public void each(String position, Pacer pacer, Visitor visitor) {
        if (visitor.deletesUnread() && emptySlots(pacer, visitor)) {
            return;
        }
        AtomicBoolean wanted = new AtomicBoolean(true);
        try (KeyPages scan = source.open(side.cluster(), scope, position, pacer::keysAtOnce);
                Workers lister = new Workers();
                VisitorPool pool = new VisitorPool(pacer, visitor)) {
            try {
                visitor.begin(scan.resumed());
                // Before the copy, while those nodes have few keys for SCAN to return.
                visitOrphansElsewhere(pool);
                if (visitor.deletesUnread()) {
                    visitPages(scan, pool);
                    return;
                }
                IntFunction<CompletableFuture<Listed>> filling =
                        most -> lister.supply(() -> fill(scan, most, visitor, wanted));
                CompletableFuture<Listed> next = filling.apply(Math.min(FIRST_WINDOW_KEYS, pacer.windowKeys()));
                for (boolean last = false; !last; ) {
                    Listed listed = await(next, lister, pool);
                    last = listed.last();
                    if (!last) {
                        next = filling.apply(pacer.windowKeys());
                    }
                    visit(listed.window(), pool);
                    visitor.reached(listed.position());
                }
            } finally {
                wanted.set(false);
            }
        }
    }

    private void visitOrphansElsewhere(VisitorPool pool) {
        if (orphanSlots.isEmpty()) {
            return;
        }
        Namespace other = side.other();
        KeyScan.each(other.cluster(), other.scope(orphanSlots).within(SlotSet.ALL.minus(scanned)), page -> {
            pool.pacer().inBatches(Orphans.among(other, orphanSlots, page), pool.visitor()::visitOrphans);
            pool.drainIfWanted();
        });
    }

    private Listed fill(KeyPages scan, int most, Visitor visitor, AtomicBoolean wanted) {
        NameWindow window = new NameWindow(side);
        List<Key> page = List.of();
        while (page != null && wanted.get() && !window.isFull(most)) {
            page = scan.next();
            if (page != null) {
                select(page, visitor, window::add);
            }
        }
        window.sort();
        return new Listed(window, scan.position(), page == null);
    }

    /** Lists by {@link SlotDrain} where nearly all of a few slots is to go. Returns whether that has visited every key. */
    private boolean emptySlots(Pacer pacer, Visitor visitor) {
        if (scope.slots().size() > MAX_DRAINED_SLOTS || !slots.equals(SlotSet.ALL) || !orphanSlots.isEmpty()) {
            return false;
        }
        TopologyStamp servers = TopologyStamp.of(side.cluster(), scope.slots());
        try (VisitorPool pool = new VisitorPool(pacer, visitor)) {
            PageVisits pages = new PageVisits(pool);
            boolean complete = scope.slots().stream()
                    .allMatch(slot -> SlotDrain.each(side.cluster(), slot, () -> 4 * pacer.keysAtOnce(), pages));
            pool.await();
            servers.confirm(side.cluster());
            return complete;
        }
    }

    private void visitPages(KeyPages scan, VisitorPool pool) {
        PageVisits pages = new PageVisits(pool);
        for (List<Key> page = scan.next(); page != null; page = scan.next()) {
            pages.start(page);
            pool.drainIfWanted();
        }
        pool.await();
    }

    /** Hands each page to the workers as it comes, which needs no window. The next page is listed while they work. */
    private final class PageVisits implements SlotDrain.Deleter {
        private final Set<Key> underWay = ConcurrentHashMap.newKeySet();
        private final VisitorPool pool;

        PageVisits(VisitorPool pool) {
            this.pool = pool;
        }

        @Override
        public boolean start(List<Key> page) {
            List<NamePair> pairs = new ArrayList<>(page.size());
            // A listing can repeat a name.
            select(page, pool.visitor(), pair -> {
                if (underWay.add(pair.oldName())) {
                    pairs.add(pair);
                }
            });
            pool.pacer().inBatches(pairs, batch -> pool.submit(() -> visit(batch)));
            return !pairs.isEmpty();
        }

        private void visit(List<NamePair> batch) {
            pool.visitor().visit(batch);
            batch.forEach(pair -> underWay.remove(pair.oldName()));
        }

        @Override
        public int underWay() {
            return underWay.size();
        }

        @Override
        public void await() {
            pool.await();
        }
    }

    private void select(List<Key> page, Visitor visitor, Consumer<NamePair> wanted) {
        List<Key> others = new ArrayList<>();
        // Not working out each new name's slot saves a cleanup 50 ms of CPU for a million keys.
        boolean everySlot = slots.equals(SlotSet.ALL);
        for (Key name : page) {
            NamePair pair = side.pairOf(name);
            if (pair == null) {
                others.add(name);
            } else if (everySlot || slots.contains(pair.newName().slot())) {
                wanted.accept(pair);
            }
        }
        if (breadth == Breadth.WHOLE_TAGS) {
            visitor.passedOver(others.stream()
                    .filter(name -> !OwnKeys.isOwn(name)
                            && (side.clusters().separate() || side.other().pairOf(name) == null))
                    .toList());
        }
        if (!scanned.isEmpty()) {
            Orphans.among(side.other(), orphanSlots, others).forEach(wanted);
        }
    }

    private static Listed await(CompletableFuture<Listed> next, Workers lister, VisitorPool pool) {
        while (!next.isDone()) {
            pool.drainIfWanted();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        lister.await();
        return next.join();
    }

    private void visit(NameWindow window, VisitorPool pool) {
        Pacer pacer = pool.pacer();
        while (true) {
            // A batch holds both names of its keys.
            List<Key> names = window.take(pacer.batchKeys(), Math.max(1, pacer.batchBytes() / 2));
            if (names.isEmpty()) {
                break;
            }
            pool.submit(() -> pool.visitor().visit(pairs(names)));
        }
        pool.await();
    }

    private List<NamePair> pairs(List<Key> names) {
        List<NamePair> pairs = new ArrayList<>(names.size());
        for (Key name : names) {
            pairs.add(Objects.requireNonNull(side.pairOf(name)));
        }
        return pairs;
    }
}
