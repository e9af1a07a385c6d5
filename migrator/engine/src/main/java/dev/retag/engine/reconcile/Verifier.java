package dev.retag.engine.reconcile;

import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyListing;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Phase;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads both names of every key and compares them. It writes nothing and needs no job. */
public final class Verifier {
    /** A difference is read again after each of these, which gives a following runner time to settle it. */
    private static final List<Duration> REREADS =
            List.of(Duration.ofMillis(50), Duration.ofMillis(250), Duration.ofMillis(700));

    private static final int MAX_SUSPECTS = 20_000;
    private static final int MAX_LISTED = 1_000;

    /**
     * Two names that differed. One is null if it changed while it was being read.
     *
     * @param copyIsOurs whether the new name held what its receipt records
     */
    private record Suspect(
            @Nullable Contents older, @Nullable Contents newer, boolean copyIsOurs) {}

    private final Settler settler;
    private final Compare compare;
    private final boolean followed;
    private final Pacer pacer;
    private final Progress progress;
    private final Clock clock;
    private final Map<NamePair, Suspect> suspects = new ConcurrentHashMap<>();
    private final AtomicLong matched = new AtomicLong();
    private final AtomicLong opaque = new AtomicLong();
    private final Map<String, Long> counts = new HashMap<>();
    private final Map<NamePair, VerifyReport.Difference> differences = new HashMap<>();

    /**
     * @param store whose live names are the old ones
     * @param followed whether a runner is following, which puts off copying a key that is written all the time
     */
    public Verifier(KeyStore store, Compare compare, boolean followed, Pacer pacer, Progress progress, Clock clock) {
        this.settler = new Settler(store, clock, null);
        this.compare = compare;
        this.followed = followed;
        this.pacer = pacer;
        this.progress = progress;
        this.clock = clock;
    }

    /** Throws {@link TransientFault} if a failover or a slot move makes the SCAN cursor unreliable. */
    public void compare(KeyListing keys) {
        keys.each("", pacer, new KeyListing.Visitor() {
            @Override
            public void visit(List<NamePair> batch) {
                read(batch, suspects);
                progress.advance(batch.size());
            }

            @Override
            public boolean wantsToDrain() {
                return suspects.size() >= MAX_SUSPECTS;
            }

            @Override
            public void drainBacklog() {
                judgeSuspects();
            }
        });
        judgeSuspects();
    }

    public VerifyReport report(String job, Phase phase, List<String> notes) {
        return new VerifyReport(
                job,
                phase,
                matched.get(),
                counts.getOrDefault("missing", 0L),
                counts.getOrDefault("different", 0L),
                counts.getOrDefault("extra", 0L),
                counts.getOrDefault("changing", 0L),
                opaque.get(),
                differences.values().stream()
                        .sorted(Comparator.comparing(VerifyReport.Difference::oldName))
                        .toList(),
                notes);
    }

    private void read(List<NamePair> batch, Map<NamePair, Suspect> differing) {
        pacer.admit(batch.size());
        settler.settleBig(batch, compare, pacer, outcome -> {
            StoredKey key = outcome.key();
            if (outcome.result() == Outcome.Result.CONFLICT) {
                boolean ours = key.receipt()
                        .covers(key.standby().contents(), key.standby().at());
                differing.put(key.pair(), new Suspect(steady(key.live()), steady(key.standby()), ours));
            } else if (!Compare.isGone(key.live())) {
                matched.incrementAndGet();
                opaque.addAndGet(key.isOpaque() ? 1 : 0);
            }
        });
    }

    private static @Nullable Contents steady(NameReading reading) {
        return reading.is(NameReading.State.UNSTEADY) ? null : reading.contents();
    }

    /** A difference is reported if the names never agreed and one of them was not written throughout. */
    private void judgeSuspects() {
        Map<NamePair, Suspect> latest = suspects;
        for (int i = 0; i < REREADS.size() && !latest.isEmpty(); i++) {
            clock.sleep(REREADS.get(i));
            Map<NamePair, Suspect> still = new HashMap<>();
            pacer.inBatches(List.copyOf(latest.keySet()), batch -> read(batch, still));
            latest = still;
        }
        latest.forEach((pair, now) -> count(pair, Objects.requireNonNull(suspects.get(pair)), now));
        suspects.clear();
    }

    private void count(NamePair pair, Suspect first, Suspect last) {
        Contents older = last.older();
        Contents newer = last.newer();
        boolean steady = (older != null && older.equals(first.older()))
                || (newer != null && newer.equals(first.newer()) && !(followed && last.copyIsOurs()));
        if (!steady) {
            counts.merge("changing", 1L, Long::sum);
        } else if (newer != null && newer.isAbsent()) {
            list(pair, "missing", "");
        } else if (older != null && older.isAbsent()) {
            list(pair, "extra", "");
        } else {
            boolean sameValue = older != null && newer != null && Objects.equals(older.value(), newer.value());
            list(pair, "different", sameValue ? "deadline" : "value");
        }
    }

    private void list(NamePair pair, String kind, String detail) {
        if (differences.containsKey(pair)) {
            return;
        }
        counts.merge(kind, 1L, Long::sum);
        if (differences.size() < MAX_LISTED) {
            differences.put(
                    pair,
                    new VerifyReport.Difference(
                            kind, pair.oldName().toString(), pair.newName().toString(), detail));
        }
    }
}
