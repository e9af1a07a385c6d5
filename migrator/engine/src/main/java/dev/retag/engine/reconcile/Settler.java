package dev.retag.engine.reconcile;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.SaveFile;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Outcome.Result;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads keys, asks a policy, and applies its answer by compare-and-set. No two threads may settle the same key. */
public final class Settler {
    private static final Duration BEFORE_LAST_READING = Duration.ofMillis(5);
    private static final Duration BEFORE_A_DELAYED_WRITE = Duration.ofMillis(50);

    private final KeyStore store;
    private final Clock clock;
    private final KeyStore.@Nullable OwnWrites feed;
    private final @Nullable SaveFile save;

    /** With a {@code feed}, the invalidation of each write is dropped, and the key is read back instead. */
    public Settler(KeyStore store, Clock clock, KeyStore.@Nullable OwnWrites feed) {
        this(store, clock, feed, null);
    }

    private Settler(KeyStore store, Clock clock, KeyStore.@Nullable OwnWrites feed, @Nullable SaveFile save) {
        this.store = store;
        this.clock = clock;
        this.feed = feed;
        this.save = save;
    }

    /** A settler that saves each value to the file, and syncs it, before overwriting it. */
    public static Settler saving(KeyStore store, Clock clock, SaveFile save) {
        return new Settler(store, clock, null, save);
    }

    /**
     * Reports one or more outcomes for each key, of which the last counts. A big key is left for {@link #settleBig}.
     */
    public void settle(List<NamePair> pairs, Policy policy, Pacer pacer, Consumer<Outcome> outcomes) {
        settle(pairs, policy, pacer, outcomes, (key, round) -> outcomes.accept(new Outcome(key, Result.BIG)));
    }

    /** As {@link #settle}, for keys of any size. A big key that is written meanwhile is not retried. */
    public void settleBig(List<NamePair> pairs, Policy policy, Pacer pacer, Consumer<Outcome> outcomes) {
        settle(pairs, policy, pacer, outcomes, (key, round) -> settle(store.readBig(key, round.look(), pacer), round));
    }

    private void settle(
            List<NamePair> pairs,
            Policy policy,
            Pacer pacer,
            Consumer<Outcome> outcomes,
            BiConsumer<StoredKey, Round> bigKeys) {
        List<NamePair> left = pairs;
        for (int number = policy.firstLook() == Look.BOTH ? 1 : 0; !left.isEmpty(); number++) {
            Round round = new Round(policy, number, outcomes);
            if (round.isLast() && number > 1) {
                clock.sleep(policy.readingsBeforeWriting() == number ? BEFORE_A_DELAYED_WRITE : BEFORE_LAST_READING);
            }
            store.read(left, round.look(), pacer).forEachRemaining(batch -> settle(batch, round));
            round.skipped.forEach(key -> bigKeys.accept(key, round));
            left = round.again;
        }
    }

    private void settle(KeyStore.Batch batch, Round round) {
        try (batch) {
            List<StoredKey> keys = batch.keys();
            List<KeyStore.Write> wanted = decide(keys, round);
            List<KeyStore.Write> made = write(batch, wanted, round);
            confirm(batch, made, round);
        }
    }

    /** One reading of some keys. It passes their outcomes on, and keeps the keys that are to be read again. */
    private static final class Round {
        final Policy policy;
        final List<StoredKey> skipped = new ArrayList<>();
        final List<NamePair> again = new ArrayList<>();

        /** From 1. Round 0 assumes that one name is absent, and so does not count as a reading. */
        private final int number;

        private final Consumer<Outcome> outcomes;

        Round(Policy policy, int number, Consumer<Outcome> outcomes) {
            this.policy = policy;
            this.number = number;
            this.outcomes = outcomes;
        }

        Look look() {
            return number == 0 ? policy.firstLook() : Look.BOTH;
        }

        boolean isLast() {
            return number == policy.maxReadings();
        }

        boolean mayWrite(StoredKey key) {
            return number == 0 || number >= policy.readingsBeforeWriting() || key.isBig();
        }

        void report(StoredKey key, Result result) {
            boolean doubtful = result == Result.CONFLICT || result == Result.CHANGING;
            if (doubtful && !isLast() && (!key.isBig() || key.has(NameReading.State.ASSUMED))) {
                again.add(key.pair());
            } else {
                outcomes.accept(new Outcome(key, result));
            }
        }
    }

    /** Asks the policy about each key, brings the receipts of equal names up to date, and returns the writes to make. */
    private List<KeyStore.Write> decide(List<StoredKey> keys, Round round) {
        Policy policy = round.policy;
        List<KeyStore.Write> writes = new ArrayList<>();
        Map<NamePair, Receipt> records = new LinkedHashMap<>();
        for (StoredKey key : keys) {
            if (key.has(NameReading.State.SKIPPED)) {
                round.skipped.add(key);
                continue;
            }
            Action action = policy.decide(key);
            if ((action == Action.COPY || action == Action.DELETE) && round.mayWrite(key)) {
                writes.add(new KeyStore.Write(key, action == Action.DELETE, policy.receipt(key)));
            } else if (action == Action.KEEP) {
                round.report(key, Result.EQUAL);
            } else if (action == Action.RECORD && !key.has(NameReading.State.ASSUMED)) {
                Contents shared = key.live().contents();
                if (!key.receipt().recording(shared).equals(key.receipt())) {
                    records.put(
                            key.pair(),
                            Objects.requireNonNull(policy.receipt(key)).recording(shared));
                }
                round.report(key, Result.EQUAL);
            } else {
                round.report(key, action == Action.CONFLICT ? Result.CONFLICT : Result.CHANGING);
            }
        }
        store.record(records);
        return writes;
    }

    /** Makes the writes by compare-and-set, and returns those that were made and have to be read back. */
    private List<KeyStore.Write> write(KeyStore.Batch batch, List<KeyStore.Write> writes, Round round) {
        if (writes.isEmpty()) {
            return writes;
        }
        try {
            if (save != null) {
                save.append(out -> writes.forEach(write -> batch.export(write, out)));
            }
        } catch (Chunks.Changed e) {
            writes.forEach(write -> round.report(write.key(), Result.CHANGING));
            return List.of();
        }
        BitSet failed = feed == null
                ? batch.compareAndSet(writes)
                : feed.unreported(KeyStore.Write.pairs(writes), () -> batch.compareAndSet(writes));
        List<KeyStore.Write> unconfirmed = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            StoredKey key = writes.get(i).key();
            round.report(key, failed.get(i) ? Result.CHANGING : key.wasWritten() ? Result.WRITTEN : Result.TIDIED);
            if (!failed.get(i)
                    && (feed != null || (key.isOpaque() && !writes.get(i).deletes()))) {
                unconfirmed.add(writes.get(i));
            }
        }
        return unconfirmed;
    }

    /** Reads writes back. A value of an unknown type may serialize differently once restored: its receipt then has both forms. */
    private void confirm(KeyStore.Batch batch, List<KeyStore.Write> writes, Round round) {
        List<NameReading> found = writes.isEmpty() ? List.of() : batch.readBack(writes);
        Map<NamePair, Receipt> twoForms = new LinkedHashMap<>();
        for (int i = 0; i < writes.size(); i++) {
            KeyStore.Write write = writes.get(i);
            Contents wanted = write.wanted().contents();
            NameReading back = found.get(i);
            Contents held = back.contents();
            if (!back.is(NameReading.State.UNSTEADY)
                    && (wanted.equalsAt(held, back.at()) || (held.isAbsent() && wanted.expiredBy(back.at())))) {
                continue;
            }
            Fingerprint value = held.value();
            if (value != null
                    && value.isOpaque()
                    && write.key().isOpaque()
                    && !write.deletes()
                    && held.deadline() == wanted.deadline()) {
                twoForms.put(
                        write.pair(), Objects.requireNonNull(write.receipt()).withTwoForms(wanted, held));
            } else {
                round.report(write.key(), Result.CHANGING);
            }
        }
        store.record(twoForms);
    }
}
