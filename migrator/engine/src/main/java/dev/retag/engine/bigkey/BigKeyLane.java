package dev.retag.engine.bigkey;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Policy;
import dev.retag.engine.reconcile.Settler;
import dev.retag.engine.reconcile.Vacate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles a session's big keys: whole and one at a time while nobody writes them, and otherwise through
 * {@link ShadowLane} before a switch. Used by the session's thread.
 */
public final class BigKeyLane {
    private static final Logger LOG = LoggerFactory.getLogger(BigKeyLane.class);

    /** What this lane needs of the session that settles the small keys. */
    public interface SmallKeys {
        boolean isBehind();

        /** Settles the small keys that have changed. */
        void drain();

        void note(Outcome outcome);

        /** Takes what a shadow has shown of a key that is not settled yet. */
        void noteUnsettled(StoredKey key);

        /** Puts a key in the backlog. */
        void changed(NamePair pair);

        /** Whether the change feed reports anything. */
        boolean isTracking();
    }

    private final BigKeyQueue queue;
    private final SmallKeys small;
    private final Settler settler;
    private final Mirror mirror;
    private final ShadowCopies copies;
    private final ShadowLane shadows;
    private final Clock clock;
    private @Nullable NamePair inWork;

    public BigKeyLane(
            BigKeyQueue queue, SmallKeys small, Settler settler, Mirror mirror, ShadowCopies copies, Clock clock) {
        this.queue = queue;
        this.small = small;
        this.settler = settler;
        this.mirror = mirror;
        this.copies = copies;
        this.clock = clock;
        this.shadows = new ShadowLane(copies, queue, small, this::vacate, clock);
    }

    /** Returns these keys without those that this lane is at work on. Safe to call from any thread. */
    public List<NamePair> others(Collection<NamePair> pairs) {
        List<NamePair> others = shadows.others(pairs);
        NamePair busy = inWork;
        if (busy == null || !others.contains(busy)) {
            return others;
        }
        small.changed(busy);
        return others.stream().filter(pair -> !pair.equals(busy)).toList();
    }

    /** A big key can take minutes, so the changes to the others are settled between its chunks. */
    public void settleKeepingUp(NamePair pair, Pacer paced) {
        inWork = pair;
        try {
            Pacer keepingUp = paced.interleaving(() -> {
                if (small.isBehind()) {
                    small.drain();
                }
            });
            settle(pair, mirror, keepingUp, small::note);
        } finally {
            inWork = null;
        }
    }

    /** Copies every queued big key whole. */
    public void settleAll(Pacer pacer, Consumer<Outcome> listener) {
        queue.all().forEach(pair -> settle(pair, mirror, pacer, listener.andThen(small::note)));
    }

    private void settle(NamePair pair, Policy policy, Pacer pacer, Consumer<Outcome> listener) {
        pacer.admit(1);
        try {
            settler.settleBig(List.of(pair), policy, pacer, listener);
        } catch (RuntimeException e) {
            small.changed(pair);
            throw e;
        }
    }

    /** Gives a shadow to each key that a hold would have to read, or else times its copy. */
    public void prepareSwitch(Pacer paced, Pacer urgent) {
        shadows.dropPromoted();
        small.drain();
        List<NamePair> due = queue.dueInHold(small.isTracking());
        if (mirror.has(Mirror.Option.DUAL_WRITES)) {
            // Its standby name is in use, and may not vanish.
            due.forEach(pair -> queue.cannotFollow(pair, "the application writes both of its names"));
        }
        shadows.admit(due, paced);
        for (NamePair pair : queue.untimed()) {
            copies.timeWholeCopy(pair, urgent, clock).ifPresent(ms -> queue.timed(pair, ms));
            queue.costs().stream()
                    .filter(copy -> copy.pair().equals(pair))
                    .forEach(copy -> LOG.info(
                            "{} has to be copied whole inside the hold, in about {} ms, because {}",
                            copies.liveName(pair),
                            copy.ms(),
                            copy.reason()));
            small.drain();
            shadows.turn(urgent);
        }
    }

    public ShadowLane shadows() {
        return shadows;
    }

    /** Drops the shadows, and so turns MONITOR off. It asks no server. */
    public void endSwitch() {
        shadows.dropAll();
        queue.forgetObstacles();
    }

    /** Deletes the standby name. False if it is in conflict or is being written. */
    private boolean vacate(NamePair pair, Pacer pacer) {
        List<Outcome> outcomes = new ArrayList<>();
        settle(pair, new Vacate(mirror), pacer, outcomes::add);
        Outcome last = outcomes.get(outcomes.size() - 1);
        if (last.result() == Outcome.Result.CONFLICT) {
            small.note(last);
        }
        return last.wrote() || last.result() == Outcome.Result.EQUAL;
    }
}
