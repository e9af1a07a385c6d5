package dev.retag.engine.reconcile;

import dev.retag.engine.Clock;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Reading;
import dev.retag.engine.keyspace.SaveFile;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.reconcile.Outcome.Result;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.chunks.Chunks;
import dev.retag.engine.value.format.Fingerprint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** With a {@code feed}, each write is kept out of it and read back instead. */
    public Settler(KeyStore store, Clock clock, KeyStore.@Nullable OwnWrites feed) {
        this(store, clock, feed, null);
    }

    private Settler(KeyStore store, Clock clock, KeyStore.@Nullable OwnWrites feed, @Nullable SaveFile save) {
        this.store = store;
        this.clock = clock;
        this.feed = feed;
        this.save = save;
    }

    /** One that makes a write only once what it replaces is on the disk. */
    public static Settler saving(KeyStore store, Clock clock, SaveFile save) {
        return new Settler(store, clock, null, save);
    }

    /** Gives each key at least one outcome, of which the last stands. A big key is left for {@link #settleBig}. */
    public void settle(List<NamePair> pairs, Policy policy, Pacer pacer, Consumer<Outcome> outcomes) {
        settle(pairs, policy, false, pacer, outcomes);
    }

    /** The same for keys of any size. A big one that does not stand still gets no second try. */
    public void settleBig(List<NamePair> pairs, Policy policy, Pacer pacer, Consumer<Outcome> outcomes) {
        settle(pairs, policy, true, pacer, outcomes);
    }

    private void settle(List<NamePair> pairs, Policy policy, boolean big, Pacer pacer, Consumer<Outcome> outcomes) {
        List<NamePair> left = pairs;
        // A reading that assumes anything does not count.
        for (int count = policy.firstLook() == Look.BOTH ? 1 : 0; !left.isEmpty(); count++) {
            boolean last = count == policy.mostReadings();
            boolean mayWrite = count == 0 || count >= policy.readingsBeforeWriting();
            if (last && count > 1) {
                clock.sleep(policy.readingsBeforeWriting() == count ? BEFORE_A_DELAYED_WRITE : BEFORE_LAST_READING);
            }
            List<NamePair> again = new ArrayList<>();
            Consumer<Outcome> sorter = outcome -> {
                StoredKey key = outcome.key();
                boolean doubtful = outcome.result() == Result.CONFLICT || outcome.result() == Result.CHANGING;
                if (doubtful && !last && (!key.isBig() || key.has(Reading.State.ASSUMED))) {
                    again.add(key.pair());
                } else {
                    outcomes.accept(outcome);
                }
            };
            store.read(
                    left,
                    count == 0 ? policy.firstLook() : Look.BOTH,
                    big,
                    pacer,
                    part -> apply(part, policy, mayWrite, pacer, sorter));
            left = again;
        }
    }

    private void apply(List<StoredKey> part, Policy policy, boolean mayWrite, Pacer pacer, Consumer<Outcome> outcomes) {
        List<KeyStore.Write> writes = new ArrayList<>();
        Map<NamePair, Receipt> records = new LinkedHashMap<>();
        for (StoredKey key : part) {
            if (key.has(Reading.State.SKIPPED)) {
                outcomes.accept(new Outcome(key, Result.BIG));
                continue;
            }
            Action action = policy.decide(key);
            if ((action == Action.COPY || action == Action.DELETE) && (mayWrite || key.isBig())) {
                writes.add(new KeyStore.Write(key, action == Action.DELETE, policy.receipt(key)));
            } else if (action == Action.KEEP) {
                outcomes.accept(new Outcome(key, Result.EQUAL));
            } else if (action == Action.RECORD && !key.has(Reading.State.ASSUMED)) {
                Receipt fresh = Objects.requireNonNull(policy.receipt(key))
                        .recording(key.live().contents());
                if (!key.receipt().recording(key.live().contents()).equals(key.receipt())) {
                    records.put(key.pair(), fresh);
                }
                outcomes.accept(new Outcome(key, Result.EQUAL));
            } else {
                outcomes.accept(new Outcome(key, action == Action.CONFLICT ? Result.CONFLICT : Result.CHANGING));
            }
        }
        store.record(records);
        if (!writes.isEmpty()) {
            write(writes, pacer, outcomes);
        }
    }

    private void write(List<KeyStore.Write> writes, Pacer pacer, Consumer<Outcome> outcomes) {
        try {
            if (save != null) {
                save.append(out -> writes.forEach(write -> store.export(write, out)));
            }
        } catch (Chunks.Changed e) {
            writes.forEach(write -> outcomes.accept(new Outcome(write.key(), Result.CHANGING)));
            return;
        }
        BitSet failed = feed == null
                ? store.compareAndSet(writes, pacer)
                : feed.unreported(KeyStore.Write.pairs(writes), () -> store.compareAndSet(writes, pacer));
        List<KeyStore.Write> unconfirmed = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            StoredKey key = writes.get(i).key();
            Result result = failed.get(i) ? Result.CHANGING : key.wasWritten() ? Result.WRITTEN : Result.TIDIED;
            outcomes.accept(new Outcome(key, result));
            if (!failed.get(i)
                    && (feed != null || (key.isOpaque() && !writes.get(i).deletes()))) {
                unconfirmed.add(writes.get(i));
            }
        }
        confirm(unconfirmed, pacer, outcomes);
    }

    /** A value of an unknown type may serialize differently once restored. Its receipt then records both forms. */
    private void confirm(List<KeyStore.Write> writes, Pacer pacer, Consumer<Outcome> outcomes) {
        List<Reading> found = store.readBack(writes, pacer);
        Map<NamePair, Receipt> twoForms = new LinkedHashMap<>();
        for (int i = 0; i < writes.size(); i++) {
            KeyStore.Write write = writes.get(i);
            Contents wanted = write.wanted().contents();
            Reading back = found.get(i);
            Contents held = back.contents();
            if (!back.is(Reading.State.UNSTEADY)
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
                outcomes.accept(new Outcome(write.key(), Result.CHANGING));
            }
        }
        store.record(twoForms);
    }
}
