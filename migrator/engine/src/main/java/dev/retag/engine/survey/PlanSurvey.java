package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.cluster.TopologyStamp;
import dev.retag.engine.redis.feed.RecordedScan;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.storednames.SourceTags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One scan of the source cluster for a plan: which keys move and stay, what they take, and which new names exist. */
public final class PlanSurvey implements KeySurvey.Visitor {
    /** So many keys of each rule are measured. Then every fourth of as many again, every ninth, and so on. */
    private static final int SAMPLE_STEP = 10_000;

    /** Hears of the keys, one at a time. */
    public interface Observer {
        /** A name in the source tags, whether it moves or stays. */
        void listed(Key key);

        /** Any other name of the source cluster. */
        void listedElsewhere(Key key);

        /** A key that is still to switch. {@code stats} are null if it is not in the sample. */
        void moving(int rule, Key old, Key renamed, @Nullable KeyStats stats);
    }

    private final ClusterPair clusters;
    private final Mapping mapping;
    private final Underway underway;
    private final Observer observer;
    private final SourceTags tags;
    private final Predicate<Key> searched;
    private final @Nullable ReferenceSearch search;
    private final SourceCensus census;
    private final NewNames newNames;
    private final long[] listedByRule;
    private final List<Key> neededInPage = new ArrayList<>();
    private RecordedScan recording = RecordedScan.none();
    private long keysMeasured;
    private long elapsedMs;

    /** @param search reads every value in the {@code scope}; null to size only a sample, and read no value */
    public PlanSurvey(
            ClusterPair clusters,
            Mapping mapping,
            Underway underway,
            SearchScope scope,
            @Nullable ReferenceSearch search,
            Observer observer) {
        this.clusters = clusters;
        this.mapping = mapping;
        this.underway = underway;
        this.observer = observer;
        this.tags = new SourceTags(mapping);
        this.searched = scope.staying(clusters, mapping);
        this.search = search;
        this.census = new SourceCensus(mapping);
        this.newNames = new NewNames(mapping, underway.started());
        this.listedByRule = new long[mapping.rules().size()];
    }

    /**
     * Throws {@link TransientFault} if the servers change under it. A new survey must then be made.
     *
     * @param forCopy gets the names that the first copy would scan the old names' nodes for
     */
    public void take(Pacer pacer, Progress progress, RecordedScan forCopy) {
        Cluster source = clusters.source();
        KeySurvey scan = new KeySurvey(source, search != null, pacer, progress);
        Function<List<Key>, List<KeyStats>> measure = search == null ? scan::sizes : search::measure;
        TopologyStamp stamp = TopologyStamp.of(source, SlotSet.ALL);
        SlotSet oldSlots = KeyScan.Scope.of(mapping.sources()).slots();
        SlotSet holders = source.topology().slotsBeside(oldSlots);
        long expected = Primary.of(clusters).stream()
                .filter(Primary::source)
                .mapToLong(Primary::keys)
                .sum();
        progress.begin(search == null ? "checking names" : "reading keys", 0, expected);

        long began = System.nanoTime();
        forCopy.begin(source, oldSlots, key -> isNeededByCopy(key, mapping.forward(key)));
        recording = forCopy;
        scan.each(KeyScan.Scope.ALL.within(oldSlots), measure, this);
        recording = RecordedScan.none();
        elapsedMs = (System.nanoTime() - began) / 1_000_000;
        scan.each(KeyScan.Scope.ALL.within(SlotSet.ALL.minus(holders)), measure, this);
        stamp.confirm(source);
        if (clusters.separate()) {
            var unused = newNames.list(clusters.target(), pacer);
        }
        census.estimateUnmeasured();
    }

    @Override
    public boolean listed(Key key) {
        if (!clusters.separate()) {
            newNames.offer(key);
        }
        Key renamed = mapping.forward(key);
        if (isNeededByCopy(key, renamed)) {
            neededInPage.add(key);
        }
        if (renamed == null) {
            if (tags.contain(key)) {
                observer.listed(key);
            } else {
                observer.listedElsewhere(key);
            }
            return search != null && searched.test(key);
        }
        observer.listed(key);
        int rule = ruleOf(key);
        long place = listedByRule[rule]++;
        long step = 1 + place / SAMPLE_STEP;
        if (search != null || place % (step * step) == 0) {
            return true;
        }
        if (!underway.switched().contains(renamed.slot())) {
            census.unmeasured(rule, key, renamed);
            observer.moving(rule, key, renamed, null);
        }
        return false;
    }

    /** A key that moves, one that stays in the source tags, or one that has a new name. Any thread may ask. */
    private boolean isNeededByCopy(Key key, @Nullable Key renamed) {
        return renamed != null || tags.contain(key) || mapping.back(key) != null;
    }

    @Override
    public void pageEnded(String position) {
        recording.add(neededInPage, position);
        neededInPage.clear();
    }

    @Override
    public void measured(Key key, KeyStats stats) {
        keysMeasured++;
        Key renamed = mapping.forward(key);
        if (renamed == null) {
            if (tags.contain(key)) {
                census.staying(key, stats);
            }
        } else if (underway.switched().contains(renamed.slot())) {
            census.leftOver(key, stats);
        } else {
            census.moving(ruleOf(key), key, renamed, stats);
            observer.moving(ruleOf(key), key, renamed, stats);
        }
    }

    private int ruleOf(Key moving) {
        return listedByRule.length == 1 ? 0 : mapping.ruleOf(moving);
    }

    /** Asks the primaries how they stand now, and plays the job through. Once only. */
    public Forecast forecast(int waves, Moves receipts) {
        List<Primary> servers = Primary.of(clusters);
        Footprint.addSlotIndexes(servers, census.moves);
        Moves added = census.moves.withoutExisting(newNames.bySlot);
        WavePlanner planner = WavePlanner.of(servers, underway, census.moves, added);
        return new Forecast(servers, added, receipts, planner, planner.schedule(waves));
    }

    public SourceCensus census() {
        return census;
    }

    public NewNames newNames() {
        return newNames;
    }

    public long keysMeasured() {
        return keysMeasured;
    }

    /** How long the nodes that hold old names took. */
    long elapsedMs() {
        return elapsedMs;
    }

    long bytesRead() {
        return search == null ? 0 : search.bytesRead();
    }
}
