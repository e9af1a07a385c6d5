package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.feed.ChangeBacklog;
import dev.retag.engine.redis.feed.NameFeed;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.references.StoredName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys that hold names, from one listing of the live keys, kept current by a change feed if there is one. Anything
 * that voids the listing or the feed is thrown as a {@link TransientFault}, and then a new search must begin.
 */
final class Holders implements AutoCloseable {
    private static final int MAX_RECENT = 100_000;

    private static final int MAX_CHANGED = 200_000;

    private final LiveKeys keys;
    private final NameRewriter rewriter;
    private final Function<Inspector.Found, @Nullable StoredName> objection;
    private final Progress progress;
    private final boolean following;
    private final NameFeed feed = new NameFeed();
    private final ChangeBacklog<LiveKeys.Place> changed =
            new ChangeBacklog<>(MAX_CHANGED, place -> place.key().length());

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
        this.following = follow && NameFeed.isAllowed(keys.clusters());
    }

    /** Reads every live key once. */
    Holders search(Pacer pacer) {
        progress.begin("searching values for key names", 0, 0);
        List<LiveKeys.Part> parts = rewriter.hasNothingToFind() ? List.of() : keys.parts();
        for (LiveKeys.Part part : parts) {
            List<ServerNode> nodes =
                    feed.watchNodes(part.cluster(), part.scope().slots());
            if (following) {
                feed.track(part.cluster(), nodes, part.prefixes(), key -> noteChange(part, key));
            }
        }
        Inspector inspector = new Inspector(keys, rewriter, pacer, progress);
        for (LiveKeys.Part part : parts) {
            KeyScan.each(part.cluster(), part.scope(), page -> {
                inspector.inspect(page.stream().filter(part.wanted()).toList(), part.onTarget(), found -> {
                    judge(found);
                    listed.add(afterSwitch(found.holder()));
                });
                if (changed.isFilling()) {
                    catchUp(pacer);
                }
            });
        }
        confirmNodes();
        return this;
    }

    private void noteChange(LiveKeys.Part part, Key key) {
        if (part.wanted().test(key)) {
            changed.add(new LiveKeys.Place(key, part.onTarget()));
        }
    }

    boolean isFollowing() {
        return following;
    }

    /** Searches the keys that have changed, and returns those of them that hold names. */
    List<Key> catchUp(Pacer pacer) {
        feed.barrier();
        Set<LiveKeys.Place> taken = changed.take();
        Inspector inspector = new Inspector(keys, rewriter, pacer, progress);
        List<Key> holding = new ArrayList<>();
        for (LiveKeys.Place place : taken) {
            objections.remove(place.key());
            recent.remove(keys.once(rewriter.renaming().toNew(), place.key(), place.onTarget()));
        }
        for (boolean onTarget : new boolean[] {false, true}) {
            List<Key> here = taken.stream()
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
        if (recent.size() > MAX_RECENT) {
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
        feed.confirmNodes();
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
        List<Holder> latest = new ArrayList<>(recent.values());
        latest.removeIf(holder -> holder.names() == 0);
        some.accept(HolderList.bySlot(latest));
    }

    /** Ends the feed. The list stays. */
    @Override
    public void close() {
        feed.close();
    }
}
