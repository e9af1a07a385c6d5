package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.references.References;
import dev.retag.engine.value.references.Renaming;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The search for stored names outside the source tags, within a budget. Every name is listed. Keys are sorted by the
 * shape of their names, and the rare shapes are read first, so that one index is found among millions of cache entries.
 */
public final class OtherKeys {
    /** A cluster with no more other keys than this is searched in full, if their bytes allow. */
    private static final int ANY_SHAPE = 20_000;

    private static final int OF_EACH_SHAPE = 100;

    /** Names with words for ids, such as user names, each have a shape of their own. */
    private static final int UNDER_ONE_FIRST_WORD = 10_000;

    private static final int MAX_KEYS = 100_000;
    private static final long MAX_NAME_BYTES = 16 << 20;
    private static final long MAX_BYTES = 256 << 20;
    private static final long MAX_BYTES_OF_A_KEY = 4 << 20;
    private static final int BATCH = 200;

    /** @param keysLeft how many keys were not read, or not to their end */
    public record Result(ReferenceSearch.Result found, long keys, long keysLeft) {
        public Optional<Finding> partlySearched(Plan plan) {
            return keysLeft == 0
                    ? Optional.empty()
                    : Optional.of(FindingCode.PARTLY_SEARCHED.found(
                            plan,
                            "Of " + Words.count(keys, "key") + " outside the source tags, "
                                    + Words.count(keysLeft, "key")
                                    + " could not be searched in full for stored names: they are past the budget of "
                                    + Words.count(MAX_KEYS, "key") + ", " + OF_EACH_SHAPE
                                    + " of each shape after the first "
                                    + Words.count(ANY_SHAPE, "key") + ", and " + Words.bytes(MAX_BYTES)
                                    + ", or this user may not read them.",
                            "If such keys may hold key names, pass --references all.",
                            keysLeft,
                            List.of()));
        }
    }

    /** @param rank how many keys of its shape came before it */
    private record Chosen(Key key, int rank) {}

    private static final class SeenEnough extends RuntimeException {
        SeenEnough() {
            super(null, null, false, false);
        }
    }

    private final Cluster cluster;
    private final Mapping mapping;
    private final Predicate<Key> isOther;
    private final List<Chosen> chosen = new ArrayList<>();
    private final Map<Long, Integer> byShape = new HashMap<>();
    private final Map<Long, Integer> byFirstWord = new HashMap<>();
    private long nameBytes;
    private long listed;

    public OtherKeys(ClusterPair clusters, Mapping mapping) {
        this.cluster = clusters.source();
        this.mapping = mapping;
        this.isOther = SearchScope.ALL.staying(clusters, mapping).and(Predicate.not(new SourceTags(mapping)::contain));
    }

    /** Lists the source cluster, for a caller that has no scan of its own to {@link #offer} the names. */
    public static OtherKeys listed(ClusterPair clusters, Mapping mapping, Pacer pacer) {
        return clusters.source().retrying(() -> {
            OtherKeys others = new OtherKeys(clusters, mapping);
            try (KeyScan scan = new KeyScan(clusters.source(), KeyScan.Scope.ALL, "", pacer::keysAtOnce)) {
                for (List<Key> page = scan.next(); page != null; page = scan.next()) {
                    pacer.admit(0);
                    page.stream().filter(key -> mapping.forward(key) == null).forEach(others::offer);
                }
            }
            return others;
        });
    }

    /** Takes any name that no rule moves. */
    public void offer(Key key) {
        if (!isOther.test(key)) {
            return;
        }
        listed++;
        if (chosen.size() == MAX_KEYS || nameBytes > MAX_NAME_BYTES) {
            return;
        }
        long shape = shapeOf(key, false);
        long firstWord = shapeOf(key, true);
        int rank = byShape.getOrDefault(shape, 0);
        if (listed <= ANY_SHAPE
                || (rank < OF_EACH_SHAPE && byFirstWord.getOrDefault(firstWord, 0) < UNDER_ONE_FIRST_WORD)) {
            chosen.add(new Chosen(key, rank));
            nameBytes += key.length();
            byShape.put(shape, rank + 1);
            byFirstWord.merge(firstWord, rank < OF_EACH_SHAPE ? 1 : 0, Integer::sum);
        }
    }

    /** A hash of the name's words, in which all words with a digit are alike. */
    private static long shapeOf(Key key, boolean firstWordOnly) {
        byte[] name = key.bytes();
        long shape = 0;
        long word = 0;
        boolean hasDigit = false;
        for (int at = 0; at <= name.length; at++) {
            if (at < name.length && name[at] != ':') {
                word = 31 * word + name[at];
                hasDigit |= name[at] >= '0' && name[at] <= '9';
                continue;
            }
            shape = 1_000_003 * shape + (hasDigit ? 1 : word);
            if (firstWordOnly) {
                break;
            }
            word = 0;
            hasDigit = false;
        }
        return shape;
    }

    /** Searches for the old names that count against this plan. */
    public Result searchOldNames(Plan plan, Pacer pacer, Progress progress) {
        return search(
                ReferenceSearch.references(plan),
                (holder, name) -> Case.reference(mapping, holder, name),
                pacer,
                progress);
    }

    /** Searches for the new names of these slots. Each family of holders is a case. */
    public Result searchNewNames(SlotSet slots, Pacer pacer, Progress progress) {
        return search(
                References.of(Renaming.toOld(mapping, slots)),
                (holder, name) -> new Case(Objections.familyOf(holder, mapping), holder + " holds " + name, 1),
                pacer,
                progress);
    }

    private Result search(References references, BiFunction<Key, Key, Case> cases, Pacer pacer, Progress progress) {
        if (!chosen.isEmpty()) {
            progress.begin("searching other keys for stored names", 0, chosen.size());
        }
        List<Key> keys = chosen.stream()
                .sorted(Comparator.comparingInt(Chosen::rank))
                .map(Chosen::key)
                .toList();
        ReferenceSearch search = new ReferenceSearch(cluster, references, cases, pacer, progress);
        AtomicLong searched = new AtomicLong();
        long bytes = 0;
        for (int from = 0; from < keys.size() && bytes + search.bytesRead() < MAX_BYTES; from += BATCH) {
            List<Key> batch = readable(keys.subList(from, Math.min(keys.size(), from + BATCH)));
            bytes += new ValueReader(cluster, pacer, progress).read(batch, references::first, value -> {
                boolean whole = !value.dump().isBig() || (search.bytesRead() < MAX_BYTES && readStart(search, value));
                searched.addAndGet(search.note(value) || whole ? 1 : 0);
            });
        }
        return new Result(search.result(), listed, listed - searched.get());
    }

    /** Reads a big key until a name is found, or its share of the budget is spent. True if it was read to its end. */
    private static boolean readStart(ReferenceSearch search, ValueReader.Value<References.First> value) {
        long limit = search.bytesRead() + MAX_BYTES_OF_A_KEY;
        try {
            return search.readInPages(
                    value.key(), value.dump().size(), value.search().andThen(element -> {
                        if (value.search().name() != null || search.bytesRead() > limit) {
                            throw new SeenEnough();
                        }
                    }));
        } catch (SeenEnough e) {
            return false;
        }
    }

    /** SCAN lists keys that the user's ACL does not let it read. */
    private List<Key> readable(List<Key> keys) {
        Iterator<ServerReply> replies = cluster.callAll(
                        keys.stream().map(key -> Command.of("TYPE", key)).toList())
                .iterator();
        return keys.stream().filter(key -> !replies.next().isError("NOPERM")).toList();
    }
}
