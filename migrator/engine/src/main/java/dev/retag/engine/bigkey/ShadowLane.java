package dev.retag.engine.bigkey;

import dev.retag.engine.Clock;
import dev.retag.engine.Workers;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.shadow.Shadow;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The big keys that are switched through shadows. While a key is in this lane its standby name is absent, and nothing
 * else settles it. One that leaves the lane before a switch goes back to the backlog. Used by one thread.
 */
public final class ShadowLane {
    private static final Logger LOG = LoggerFactory.getLogger(ShadowLane.class);
    private static final int MAX_LOSSES = 3;
    private static final int AT_ONCE = 4;
    private static final long CATCH_UP_EVERY_MS = 250;

    private final ShadowCopies copies;
    private final BigKeyQueue big;
    private final BigKeyLane.SmallKeys session;
    private final BiPredicate<NamePair, Pacer> vacate;
    private final Clock clock;
    private final Set<NamePair> members = ConcurrentHashMap.newKeySet();
    private final Map<NamePair, ShadowCopy> following = new LinkedHashMap<>();
    private final Map<NamePair, ShadowCopy> promoted = new LinkedHashMap<>();
    private final Set<NamePair> reported = ConcurrentHashMap.newKeySet();
    private final Map<NamePair, Integer> losses = new HashMap<>();

    private long caughtUpAt;

    ShadowLane(
            ShadowCopies copies,
            BigKeyQueue big,
            BigKeyLane.SmallKeys session,
            BiPredicate<NamePair, Pacer> vacate,
            Clock clock) {
        this.copies = copies;
        this.big = big;
        this.session = session;
        this.vacate = vacate;
        this.clock = clock;
    }

    /** Returns these keys without those that are in this lane. Safe to call from any thread. */
    List<NamePair> others(Collection<NamePair> pairs) {
        if (members.isEmpty()) {
            return List.copyOf(pairs);
        }
        pairs.stream().filter(members::contains).forEach(reported::add);
        return pairs.stream().filter(pair -> !members.contains(pair)).toList();
    }

    /** Gives each of these keys a shadow that has caught up, or records why it cannot have one. */
    void admit(List<NamePair> pairs, Pacer pacer) {
        for (NamePair pair : pairs) {
            boolean vacant = true;
            while (vacant && !members.contains(pair) && big.canFollow(pair)) {
                vacant = start(pair, pacer);
            }
        }
    }

    /** Builds a key's shadow. False if its standby name could not be deleted first. */
    private boolean start(NamePair pair, Pacer paced) {
        members.add(pair);
        ShadowCopy copy = null;
        try {
            // A key that cannot have a shadow at all keeps the copy that it has.
            copies.drop(copies.open(pair));
            if (!vacate.test(pair, paced.interleaving(() -> catchUp(paced)))) {
                leave(pair);
                return false;
            }
            copy = copies.open(pair);
            while (copy.turn(paced) == Shadow.Lag.FAR) {
                catchUp(paced);
            }
            following.put(pair, copy);
            big.taken(pair);
            session.noteUnsettled(copy.key());
        } catch (ShadowLost e) {
            lose(pair, e);
        } finally {
            if (copy != null && !following.containsKey(pair)) {
                copies.drop(copy);
            }
        }
        return true;
    }

    /**
     * Updates the existing shadows and the small keys, so that they keep up while a new shadow takes minutes to build.
     */
    private void catchUp(Pacer pacer) {
        if (clock.millis() - caughtUpAt > CATCH_UP_EVERY_MS) {
            session.drain();
            turn(pacer);
            caughtUpAt = clock.millis();
        }
    }

    /** Brings every shadow close to its live name. A hold does the same, and then the RENAME. */
    public void turn(Pacer pacer) {
        onEach(copy -> {
                    while (copy.turn(pacer) == Shadow.Lag.FAR) {}
                    return copy.hasRoom();
                })
                .forEach(pair -> lose(pair, standbyWritten()));
        following.values().forEach(copy -> session.noteUnsettled(copy.key()));
    }

    /**
     * With writers held, puts each shadow in its standby name's place. Returns the keys that were written meanwhile.
     */
    public List<NamePair> promote(Pacer pacer, KeyStore.OwnWrites feed) {
        List<NamePair> moving = onEach(copy -> copy.seal(pacer));
        List<ShadowCopy> sealed = following.values().stream()
                .filter(copy -> !moving.contains(copy.pair()))
                .toList();
        if (sealed.isEmpty()) {
            return moving;
        }
        pacer.admit(0);
        reported.clear();
        List<NamePair> pairs = sealed.stream().map(ShadowCopy::pair).toList();
        BitSet taken = feed.unreported(pairs, () -> copies.promote(sealed));
        for (int i = 0; i < sealed.size(); i++) {
            if (taken.get(i)) {
                lose(pairs.get(i), standbyWritten());
            } else {
                promoted.put(pairs.get(i), following.remove(pairs.get(i)));
                session.note(new Outcome(sealed.get(i).key(), Outcome.Result.WRITTEN));
            }
        }
        return moving;
    }

    /** Of the keys that were promoted, those that someone has written since. The feed must have been read. */
    public List<NamePair> written(Pacer pacer) {
        List<NamePair> written = new ArrayList<>();
        promoted.forEach((pair, copy) -> {
            try {
                if (reported.remove(pair) && copy.wasWritten(pacer)) {
                    written.add(pair);
                }
            } catch (ShadowLost e) {
                throw TransientFault.change("the watch on a big key was lost");
            }
        });
        return written;
    }

    /** Returns the keys for which the work gave false. Those that lost their shadows leave the lane. */
    private List<NamePair> onEach(Predicate<ShadowCopy> work) {
        Queue<NamePair> failed = new ConcurrentLinkedQueue<>();
        Map<NamePair, ShadowLost> lost = new ConcurrentHashMap<>();
        Consumer<ShadowCopy> task = copy -> {
            try {
                if (!work.test(copy)) {
                    failed.add(copy.pair());
                }
            } catch (ShadowLost e) {
                lost.put(copy.pair(), e);
            }
        };
        try (Workers workers = new Workers()) {
            following.values().forEach(copy -> workers.submit(AT_ONCE, () -> task.accept(copy)));
            workers.await();
        } catch (RuntimeException e) {
            // A turn that was cut short may have left a shadow and its fingerprint out of step.
            List.copyOf(following.keySet()).forEach(this::leave);
            throw e;
        }
        lost.forEach(this::lose);
        return List.copyOf(failed);
    }

    private static ShadowLost standbyWritten() {
        return ShadowLost.because("its other name was written");
    }

    private void lose(NamePair pair, ShadowLost why) {
        LOG.debug("{} has lost its shadow, because {}", copies.liveName(pair), why.getMessage());
        if (why.isLasting() || losses.merge(pair, 1, Integer::sum) >= MAX_LOSSES) {
            big.cannotFollow(pair, String.valueOf(why.getMessage()));
        }
        leave(pair);
    }

    private void leave(NamePair pair) {
        Stream.of(following.remove(pair), promoted.remove(pair))
                .filter(Objects::nonNull)
                .forEach(copies::drop);
        members.remove(pair);
        big.returned(pair);
        session.changed(pair);
    }

    /** After a hold that switched nothing, the promoted keys are ordinary copies again. */
    void dropPromoted() {
        List.copyOf(promoted.keySet()).forEach(this::leave);
    }

    void dropAll() {
        List.copyOf(members).forEach(this::leave);
        losses.clear();
    }
}
