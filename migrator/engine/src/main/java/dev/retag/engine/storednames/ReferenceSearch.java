package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.value.references.Obstacle;
import dev.retag.engine.value.references.References;
import dev.retag.engine.value.references.StoredName;
import dev.retag.engine.value.types.ValueAdapter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads values in search of the old name of a key that moves. A copy would be perfect and the name still dead. */
public final class ReferenceSearch {
    private static final long POSITION_EVERY = TimeUnit.SECONDS.toNanos(1);

    private static final int MAX_CASES = 50;

    /** {@code count} keys hold such a name; for {@link Finding#storedReference}. */
    public record Result(long count, List<Case> examples) {
        public static final Result NONE = new Result(0, List.of());

        public Result plus(Result other) {
            return new Result(
                    count + other.count,
                    Stream.concat(examples.stream(), other.examples.stream()).toList());
        }
    }

    private final Cluster cluster;
    private final References references;
    private final Pacer pacer;
    private final Progress progress;
    private final BiFunction<Key, Key, Case> cases;

    /** By case, so that one frequent case does not hide the others. */
    private final Map<String, Case> examples = new LinkedHashMap<>();

    private long holders;
    private final AtomicLong bytesRead = new AtomicLong();

    public ReferenceSearch(Cluster cluster, Plan plan, Pacer pacer, Progress progress) {
        this(
                cluster,
                references(plan, new ProxiedNames(cluster, plan)),
                (holder, name) -> Case.reference(plan.mapping(), holder, name),
                pacer,
                progress);
    }

    /** @param cases makes the case of a holder and the name that it holds */
    ReferenceSearch(
            Cluster cluster, References references, BiFunction<Key, Key, Case> cases, Pacer pacer, Progress progress) {
        this.cluster = cluster;
        this.references = references;
        this.cases = cases;
        this.pacer = pacer;
        this.progress = progress;
    }

    /** Finds the stored names that count against this plan: all but the single cases that it accepts. */
    static References references(Plan plan) {
        return unlessAccepted(References.of(plan.mapping()), plan);
    }

    /** The same for holders in the source tags, where names from before earlier jobs count, and proxies keep some valid. */
    public static References references(Plan plan, ProxiedNames proxied) {
        return unlessAccepted(References.of(proxied.renaming()), plan).except(proxied);
    }

    private static References unlessAccepted(References all, Plan plan) {
        Set<String> accepted = plan.casesOf(FindingCode.STORED_REFERENCE);
        return all.except((holder, name) -> !accepted.isEmpty()
                && accepted.contains(Plan.entry(
                        FindingCode.STORED_REFERENCE,
                        Case.reference(plan.mapping(), holder, name).name())));
    }

    /**
     * Goes on from a {@code position} that an earlier search gave to {@code reached}, or from the start if it is empty
     * or no longer valid. Positions come about once a second, and only while nothing was found. Copies are never
     * searched, since they hold what their old keys hold.
     */
    public static Result find(
            ClusterPair clusters,
            Plan plan,
            SearchScope where,
            boolean includeMoving,
            Pacer pacer,
            Progress progress,
            String position,
            Consumer<String> reached) {
        Cluster source = clusters.source();
        Mapping mapping = plan.mapping();
        Predicate<Key> stays = where.staying(clusters, mapping);
        Predicate<Key> wanted = key -> mapping.forward(key) != null ? includeMoving : stays.test(key);
        // A position holds only for a search of the same keys.
        String kind = where.fullySearched() + (includeMoving ? "+moving " : " ");
        AtomicReference<String> clean =
                new AtomicReference<>(position.startsWith(kind) ? position.substring(kind.length()) : "");
        return source.retrying(() -> {
            progress.begin("searching values for old names", 0, 0);
            try (KeyScan scan = new KeyScan(source, where.listing(mapping), Objects.requireNonNull(clean.get()))) {
                return new ReferenceSearch(source, plan, pacer, progress).search(scan, wanted, at -> {
                    clean.set(at);
                    reached.accept(kind + at);
                });
            }
        });
    }

    /** Searches keys that were listed already. */
    public static Result among(List<Key> keys, ClusterPair clusters, Plan plan, Pacer pacer, Progress progress) {
        ReferenceSearch search = new ReferenceSearch(clusters.source(), plan, pacer, progress);
        var unused = search.inspect(keys);
        return search.result();
    }

    private Result search(KeyScan scan, Predicate<Key> wanted, Consumer<String> clean) {
        long reportedAt = System.nanoTime();
        for (List<Key> page = scan.next(); page != null; page = scan.next()) {
            var unused = inspect(page.stream().filter(wanted).toList());
            if (holders == 0 && System.nanoTime() - reportedAt > POSITION_EVERY) {
                clean.accept(scan.position());
                reportedAt = System.nanoTime();
            }
        }
        return result();
    }

    /**
     * Searches these keys. Thread-safe.
     *
     * @return for each key, what its value showed of it, with the type "stream" or "other"; null if it is gone, or too
     *     big to be read whole
     */
    List<@Nullable KeyStats> inspect(List<Key> keys) {
        List<@Nullable KeyStats> stats = new ArrayList<>(keys.size());
        ValueReader reader = new ValueReader(cluster, pacer, progress);
        pacer.inBatches(keys, batch -> {
            pacer.admit(0);
            bytesRead.addAndGet(reader.read(batch, references::first, value -> stats.add(judge(value))));
        });
        return stats;
    }

    /** Searches these keys, whose values also show type and deadline. Only the few that were not read whole are asked. */
    public List<KeyStats> measure(List<Key> keys) {
        List<@Nullable KeyStats> read = inspect(keys);
        List<Key> unread = IntStream.range(0, keys.size())
                .filter(i -> read.get(i) == null)
                .mapToObj(keys::get)
                .toList();
        Iterator<KeyStats> asked = KeyStats.read(cluster, unread).iterator();
        List<KeyStats> stats = new ArrayList<>(keys.size());
        for (KeyStats known : read) {
            stats.add(known != null ? known : asked.next());
        }
        return stats;
    }

    private @Nullable KeyStats judge(ValueReader.Value<References.First> value) {
        Dump dump = value.dump();
        if (dump.isBig() && !readInPages(value.key(), dump.size(), value.search())) {
            found(new Case("", new StoredName(value.key(), null, Obstacle.UNREADABLE).toString(), 1));
        }
        var unused = note(value);
        return dump.payload() == null
                ? null
                : new KeyStats(value.isStream() ? "stream" : "other", dump.size(), dump.deadline() > 0);
    }

    /** Counts the key if its search has found a name, and says whether it has. */
    boolean note(ValueReader.Value<References.First> value) {
        Key name = value.search().name();
        if (name != null) {
            found(cases.apply(value.key(), name));
        }
        return name != null;
    }

    public synchronized Result result() {
        return new Result(holders, List.copyOf(examples.values()));
    }

    public long bytesRead() {
        return bytesRead.get();
    }

    private void spent(long bytes) {
        pacer.spent(bytes);
        progress.read(0, bytes);
        bytesRead.addAndGet(bytes);
    }

    private synchronized void found(Case holder) {
        holders++;
        if (examples.size() < MAX_CASES) {
            examples.putIfAbsent(holder.name(), holder);
        }
    }

    /** False if the key cannot be read. One that keeps changing is searched all the same. */
    boolean readInPages(Key key, long size, Consumer<byte[]> first) {
        AtomicLong unpaid = new AtomicLong();
        Commands paced = commands -> {
            pacer.admit(0);
            spent(unpaid.getAndSet(0));
            return cluster.callAll(commands);
        };
        return ValueAdapter.search(paced, key, size, first.andThen(element -> unpaid.addAndGet(element.length)));
    }
}
