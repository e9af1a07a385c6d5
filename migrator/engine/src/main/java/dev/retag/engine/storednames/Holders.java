package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.StoredName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys that hold names, from one listing of the live keys, kept current by a change feed if there is one. Anything
 * that voids the listing or the feed is thrown as a {@link TransientFault}, and then a new search must begin.
 */
final class Holders implements AutoCloseable {
    private static final int MOST_RECENT = 100_000;

    /** Changed keys are searched during the listing too, whenever this many wait. */
    private static final int MOST_WAITING = 20_000;

    private final LiveKeys keys;
    private final NameRewriter rewriter;
    private final Function<Inspector.Found, @Nullable StoredName> objection;
    private final Progress progress;
    private final @Nullable ChangedKeys feed;
    private final Map<LiveKeys.Part, TopologyStamp> stamps = new LinkedHashMap<>();

    /** Under the names that they have once the switch is made. Some may no longer hold any, or stand here twice. */
    private final HolderList listed = new HolderList();

    /** Those that have changed since, which takes precedence. */
    private final Map<LiveKeys.Place, Holder> recent = new HashMap<>();

    private final Objections objections;

    /** @param objection what stands in the way in one key, or null */
    Holders(
            LiveKeys keys,
            NameRewriter rewriter,
            Function<Inspector.Found, @Nullable StoredName> objection,
            Predicate<String> accepted,
            boolean follow,
            Progress progress) {
        this.keys = keys;
        this.rewriter = rewriter;
        this.objection = objection;
        this.progress = progress;
        this.objections = new Objections(keys.mapping(), accepted);
        this.feed = follow && ChangedKeys.isAllowed(keys) ? new ChangedKeys() : null;
    }

    /** Reads every live key once. */
    Holders search(Pacer pacer) {
        progress.begin("searching values for key names", 0, 0);
        for (LiveKeys.Part part : rewriter.hasNothingToFind() ? List.<LiveKeys.Part>of() : keys.parts()) {
            TopologyStamp stamp = TopologyStamp.of(part.cluster(), part.scope().slots());
            stamps.put(part, stamp);
            if (feed != null) {
                feed.follow(part, stamp.nodes());
            }
        }
        Inspector inspector = new Inspector(keys, rewriter, pacer, progress);
        for (LiveKeys.Part part : stamps.keySet()) {
            KeyScan.each(part.cluster(), part.scope(), page -> {
                inspector.inspect(page.stream().filter(part.wanted()).toList(), part.onTarget(), found -> {
                    judge(found);
                    listed.add(afterSwitch(found.holder()));
                });
                if (feed != null && feed.waiting() > MOST_WAITING) {
                    catchUp(pacer);
                }
            });
        }
        confirmNodes();
        return this;
    }

    boolean isFollowing() {
        return feed != null;
    }

    /** Searches the keys that have changed, and returns those of them that hold names. */
    List<Key> catchUp(Pacer pacer) {
        List<LiveKeys.Place> changed = Objects.requireNonNull(feed).take();
        Inspector inspector = new Inspector(keys, rewriter, pacer, progress);
        List<Key> holding = new ArrayList<>();
        for (LiveKeys.Place place : changed) {
            objections.remove(place.key());
            recent.remove(keys.once(rewriter.renaming().toNew(), place.key(), place.onTarget()));
        }
        for (boolean onTarget : new boolean[] {false, true}) {
            List<Key> here = changed.stream()
                    .filter(place -> place.onTarget() == onTarget)
                    .map(LiveKeys.Place::key)
                    .toList();
            inspector.inspect(here, onTarget, found -> {
                judge(found);
                Holder holder = afterSwitch(found.holder());
                recent.put(new LiveKeys.Place(holder.key(), holder.onTarget()), holder);
                holding.add(found.holder().key());
            });
        }
        if (recent.size() > MOST_RECENT) {
            recent.values().forEach(listed::add);
            recent.clear();
        }
        if (objections.isStale()) {
            throw TransientFault.change("the stored names that stood in the way have changed");
        }
        return holding;
    }

    /** Confirms that the nodes that were searched are still those that take the writes. */
    void confirmNodes() {
        stamps.forEach((part, stamp) -> stamp.confirm(part.cluster()));
    }

    private void judge(Inspector.Found found) {
        StoredName name = objection.apply(found);
        if (name != null) {
            objections.add(name);
        }
    }

    private Holder afterSwitch(Holder holder) {
        LiveKeys.Place place = keys.once(rewriter.renaming().toNew(), holder.key(), holder.onTarget());
        return new Holder(
                place.key(), place.onTarget(), holder.type(), holder.names(), holder.elements(), holder.bytes());
    }

    List<Case> objections() {
        return objections.cases();
    }

    /** Those with names that can be rewritten, in lists that are sorted by slot. */
    void forEach(Consumer<List<Holder>> some) {
        listed.forEach(holders -> {
            holders.removeIf(holder -> holder.names() == 0
                    || (!recent.isEmpty() && recent.containsKey(new LiveKeys.Place(holder.key(), holder.onTarget()))));
            some.accept(holders);
        });
        List<Holder> changed = new ArrayList<>(recent.values());
        changed.removeIf(holder -> holder.names() == 0);
        some.accept(HolderList.bySlot(changed));
    }

    /** Ends the feed. The list stays. */
    @Override
    public void close() {
        if (feed != null) {
            feed.close();
        }
    }
}
