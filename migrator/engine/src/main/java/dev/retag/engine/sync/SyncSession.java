package dev.retag.engine.sync;

import dev.retag.client.names.Key;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.BigKeyLane;
import dev.retag.engine.bigkey.BigKeyQueue;
import dev.retag.engine.bigkey.ShadowCopies;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NameFilter;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Pacing;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.reconcile.Settler;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Receipt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The work done while one CLIENT TRACKING feed stays connected: a pass over every key, then each key that the feed
 * reports. After a {@link TransientFault} changes may have been missed, so the session must be replaced. Used by one
 * thread.
 */
public final class SyncSession implements BigKeyLane.SmallKeys, AutoCloseable {
    private static final long CONFIRM_EVERY_MS = 500;
    private static final long SHORTEST_TURN_MS = 200;
    private static final long USUAL_TURN_MS = 2_000;
    private static final long TURN_WITHOUT_CHANGES_MS = 10_000;
    private static final int BIG_ROUNDS = 3;

    private final ChangeFeed feed;
    private final KeyStore store;
    private final ShadowCopies shadows;
    private final Settler settler;
    private final Mirror mirror;
    private final Pacing pacing;
    private final Progress progress;
    private final Clock clock;
    private final Consumer<Outcome> counter;
    private final RecopyLimiter recopies;
    private final BigKeyQueue big;
    private final BigKeyLane bigKeys;
    private final SilentLane silent = new SilentLane();

    /** During a first copy, the keys that were settled before the SCAN reached them, and so may have a copy already. */
    private volatile @Nullable NameFilter settledEarly;

    private SyncFindings findings;

    private boolean passed;
    private long drainTook;
    private long confirmedAt;
    private long drainedAt;

    SyncSession(
            ChangeFeed feed,
            KeyStore store,
            ShadowCopies shadows,
            Mirror mirror,
            Pacing pacing,
            Consumer<Outcome> counter) {
        this.feed = feed;
        this.clock = pacing.clock();
        this.store = store;
        this.shadows = shadows;
        this.settler = new Settler(store, clock, feed.isTracking() ? feed : null);
        this.mirror = mirror;
        this.pacing = pacing;
        this.progress = pacing.progress();

        this.counter = counter;
        this.recopies = new RecopyLimiter(clock);
        this.big = new BigKeyQueue(clock);
        this.bigKeys = new BigKeyLane(big, this, settler, mirror, shadows, clock);
        this.findings = new SyncFindings(big);
        this.confirmedAt = clock.millis();
        this.drainedAt = confirmedAt;
    }

    SyncFindings findings() {
        return findings;
    }

    int backlog() {
        return feed.backlog().size();
    }

    /** Whether the feed and the list of silent keys together cover every change. If not, a hold takes a whole pass. */
    public boolean knowsEveryChange() {
        return passed && feed.isTracking() && findings.silent().isComplete();
    }

    /**
     * Settles every key, and keeps up with the changes meanwhile.
     *
     * @param firstCopy given if the keys can be assumed to have no copies yet
     */
    void pass(KeyListing keys, long expectedKeys, Pacer pacer, @Nullable Checkpoint firstCopy) {
        findings = new SyncFindings(big);
        passed = false;
        NameFilter early = new NameFilter();
        settledEarly = firstCopy == null ? null : early;
        keys.each(firstCopy == null ? "" : firstCopy.position(), pacer, new KeyListing.Visitor() {
            @Override
            public void begin(boolean resumed) {
                progress.begin(
                        firstCopy == null ? "verifying" : Phase.COPYING.toString(),
                        firstCopy == null ? 0 : firstCopy.begin(resumed),
                        expectedKeys);
            }

            @Override
            public void visit(List<NamePair> batch) {
                if (firstCopy == null) {
                    settleInTurn(batch, mirror.exactly(), pacer);
                } else {
                    NameFilter.Split split = early.split(firstCopy.repeats() ? withoutReceipts(batch) : batch);
                    settleInTurn(split.neverAdded(), mirror.assumingAbsence(), pacer);
                    settleInTurn(split.maybeAdded(), mirror, pacer);
                    firstCopy.cover(batch.size());
                }
                progress.advance(batch.size());
            }

            @Override
            public void visitOrphans(List<NamePair> batch) {
                batch.forEach(early::add);
                settleInTurn(batch, mirror.exactly(), pacer);
                progress.advance(batch.size());
            }

            @Override
            public void passedOver(List<Key> names) {
                findings.passedOver(names);
            }

            @Override
            public boolean wantsToDrain() {
                return isBehind();
            }

            @Override
            public void drainBacklog() {
                drain();
            }

            @Override
            public void reached(String position) {
                if (firstCopy != null) {
                    big.untried().forEach(SyncSession.this::settleBigKeepingUp);
                    firstCopy.reached(position);
                }
            }
        });
        settledEarly = null;
        passed = true;
    }

    private List<NamePair> withoutReceipts(List<NamePair> batch) {
        List<Receipt> receipts = store.receipts(batch);
        return IntStream.range(0, batch.size())
                .filter(i -> receipts.get(i).isNone())
                .mapToObj(batch::get)
                .toList();
    }

    private void settleInTurn(List<NamePair> batch, Mirror policy, Pacer pacer) {
        pacer.admit(batch.size());
        settler.settle(bigKeys.others(batch), policy, pacer, this::note);
    }

    /**
     * Whether the pass should pause for the backlog. Each pause leaves the servers idle, so a short backlog can wait.
     * With none, rarer pauses save a copy about 1% of its time.
     */
    @Override
    public boolean isBehind() {
        long turn =
                feed.backlog().isFilling() ? SHORTEST_TURN_MS : backlog() > 0 ? USUAL_TURN_MS : TURN_WITHOUT_CHANGES_MS;
        return clock.millis() - drainedAt > Math.max(turn, drainTook);
    }

    /** Settles the small keys that have changed. */
    @Override
    public void drain() {
        drain(this::changes, outcome -> {});
    }

    /**
     * Settles changed keys while no switch is near. Hot keys are put off, and one big key that is no longer written is
     * copied.
     */
    void follow() {
        drain(() -> recopies.due(reported()), outcome -> {
            if (outcome.wrote()) {
                recopies.copied(outcome.pair(), outcome.key().bytes());
            }
        });
        big.quiet().stream().findFirst().ifPresent(this::settleBigKeepingUp);
    }

    private void drain(Supplier<Set<NamePair>> changes, Consumer<Outcome> listener) {
        long began = clock.millis();
        feed.confirmConnections();
        if (began - confirmedAt > CONFIRM_EVERY_MS) {
            confirm();
        }
        progress.following(
                backlog() + recopies.waiting(),
                feed.backlog().lagMs(),
                findings.conflicts().count());
        Set<NamePair> pairs = changes.get();

        NameFilter early = settledEarly;
        if (early != null) {
            pairs.forEach(early::add);
        }
        settle(pairs, silent.isOn() ? mirror.exactly() : mirror, pacing.urgent(), listener);
        drainedAt = clock.millis();
        drainTook = drainedAt - began;
    }

    /** Settles all that has changed so far, except big keys that keep being written. */
    void finish() {
        for (int round = 0; round <= BIG_ROUNDS; round++) {
            confirm();
            drain();
            List<NamePair> promising = round < BIG_ROUNDS ? big.promising() : List.of();
            if (promising.isEmpty()) {
                return;
            }
            for (NamePair pair : promising) {
                settleBigKeepingUp(pair);
                drain();
            }
        }
    }

    /** Builds shadows of the big keys that are being written, and compares the streams, so that the hold need not. */
    void prepareSwitch(KeyRange keys) {
        bigKeys.prepareSwitch(pacing.paced(), pacing.urgent());
        if (knowsEveryChange() && findings.silent().count() > 0) {
            silent.begin(
                            () -> new SilentKeys(keys.live(), keys.slots(), shadows.calls(), shadows.monitors()),
                            findings.silent().named(),
                            some -> {
                                settle(some, mirror.exactly(), pacing.paced(), outcome -> {});
                                drain();
                            })
                    .monitorIfMany(feed.backlog()::add, pacing.urgent());
        }
        drain();
    }

    /** Drains the backlog and updates the shadows, once. */
    void closeIn() {
        drain();
        bigKeys.shadows().turn(pacing.urgent());
    }

    /** Undoes {@link #prepareSwitch}, without asking any server. */
    void endSwitch() {
        bigKeys.endSwitch();
        silent.end();
    }

    /**
     * The first step of a hold: settles the small keys that were reported, and the streams, which change without an
     * invalidation.
     */
    void settleSmall(KeyRange keys, Pacer pacer) {
        if (!knowsEveryChange()) {
            pass(keys.all(), keys.expectedKeys(), pacer, null);
        }
        silent.barrier();
        feed.barrier();
        settle(changes(), mirror.exactly(), pacer, outcome -> {});
        if (knowsEveryChange() && findings.silent().count() > 0) {
            settle(silent.inDoubt(findings.silent().named(), pacer), mirror.exactly(), pacer, outcome -> {});
        }
    }

    /** Puts each shadow in its standby name's place, during the hold. Returns the keys that are still being written. */
    List<NamePair> promoteShadows(Pacer pacer) {
        return bigKeys.shadows().promote(pacer, feed);
    }

    /** Retries the changed keys and copies the big ones that have no shadow. Returns the keys that were written meanwhile. */
    List<NamePair> settleRest(Pacer pacer) {
        settle(findings.takeChanging(), mirror, pacer, outcome -> {});
        List<NamePair> moving = new ArrayList<>(findings.takeChanging());
        moving.forEach(feed.backlog()::add);
        bigKeys.settleAll(pacer, outcome -> {
            if (outcome.result() == Outcome.Result.CHANGING) {
                moving.add(outcome.pair());
            }
        });
        return moving;
    }

    /** The last step of a hold. Returns the keys that someone has written since {@link #settleSmall} began. */
    List<NamePair> writtenSince(Pacer pacer) {
        confirm();
        Set<NamePair> written = ConcurrentHashMap.newKeySet();
        Consumer<Outcome> listener = outcome -> {
            if (outcome.result() == Outcome.Result.WRITTEN || outcome.result() == Outcome.Result.CHANGING) {
                written.add(outcome.pair());
            }
        };
        settle(feed.backlog().take(), mirror, pacer, listener);
        written.addAll(bigKeys.shadows().written(pacer));
        bigKeys.settleAll(pacer, listener);
        return List.copyOf(written);
    }

    /** After a switch: the keys that may no longer be as they were verified. */
    Set<NamePair> inDoubt() {
        confirm();
        Set<NamePair> pairs = changes();
        pairs.addAll(findings.silent().named());
        pairs.addAll(big.all());
        return pairs;
    }

    private void confirm() {
        feed.barrier();
        feed.confirmNodes();
        confirmedAt = clock.millis();
    }

    private Set<NamePair> reported() {
        Set<NamePair> pairs = feed.backlog().take();
        pairs.addAll(findings.takeChanging());
        return pairs;
    }

    private Set<NamePair> changes() {
        Set<NamePair> pairs = reported();
        pairs.addAll(recopies.release());
        return pairs;
    }

    /** Keys that were taken from the backlog go back to it if the work on them is cut short. */
    private void settle(Collection<NamePair> keys, Mirror policy, Pacer pacer, Consumer<Outcome> listener) {
        List<NamePair> pairs = bigKeys.others(keys);
        try {
            pacer.inParallel(pairs, batch -> settler.settle(batch, policy, pacer, listener.andThen(this::note)));
        } catch (RuntimeException e) {
            pairs.forEach(feed.backlog()::add);
            throw e;
        }
    }

    private void settleBigKeepingUp(NamePair pair) {
        bigKeys.settleKeepingUp(pair, pacing.paced());
    }

    @Override
    public void note(Outcome outcome) {
        findings.note(outcome);
        silent.note(outcome);
        counter.accept(outcome);
    }

    @Override
    public void noteUnsettled(StoredKey key) {
        findings.noteUnsettled(key);
    }

    @Override
    public void changed(NamePair pair) {
        feed.backlog().add(pair);
    }

    @Override
    public boolean isTracking() {
        return feed.isTracking();
    }

    @Override
    public void close() {
        endSwitch();
        feed.close();
    }
}
