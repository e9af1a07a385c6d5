package dev.retag.engine.analyze;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.analyze.draft.Blockers;
import dev.retag.engine.analyze.draft.DraftFile;
import dev.retag.engine.analyze.draft.Suggester;
import dev.retag.engine.analyze.draft.Suggestion;
import dev.retag.engine.analyze.draft.TagProfile;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.survey.KeySurvey;
import dev.retag.engine.survey.SlotCounts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Runs an analysis: a pass over all keys that finds the largest tags and sorts their keys into families, a second for
 * any of them that the first did not expect, then the traffic, the diagnosis and the draft. It writes nothing.
 */
public final class Analyzer {
    public static final int DEFAULT_TOP = 20;

    private static final int MAX_LISTED = 1000;
    private static final int MAX_WITH_FAMILIES = 20;

    /**
     * @param maxSkew the skew above which the report exits 4
     * @param top how many tags, slots and keys to list
     * @param sample about how many keys to measure, or 0 for all
     * @param suggest where to write a drafted plan
     * @param relax whether the draft may list independent keys
     * @param tags the tags to draft for, with or without braces; if empty, those that need it
     */
    public record Options(
            Limits limits,
            @Nullable Double maxSkew,
            int top,
            long sample,
            @Nullable TrafficSource traffic,
            @Nullable Path suggest,
            boolean relax,
            List<Key> tags) {
        public Options {
            if (maxSkew != null && !(maxSkew >= 1 && Double.isFinite(maxSkew))) {
                throw RetagException.usage("--max-skew is " + maxSkew
                        + ", but skew is never under 1, which is perfectly" + " even. Try 1.5.");
            }
            if (top < 1 || top > MAX_LISTED) {
                throw RetagException.usage("--top is " + top + ". Give a number from 1 to " + MAX_LISTED + ".");
            }
            if (relax && suggest == null) {
                throw RetagException.usage("--relax changes the draft. Add --suggest FILE.");
            }
            if (sample < 0) {
                throw RetagException.usage("--sample is " + sample + ". Give a number of keys, such as 100000.");
            }
            if (tags.size() > MAX_WITH_FAMILIES) {
                throw RetagException.usage("--tag is given " + tags.size() + " times; the most is " + MAX_WITH_FAMILIES
                        + ". To split many tags, write one rule with a placeholder in the tag, as in {tenant:<t>}.");
            }
            tags = tags.stream()
                    .map(tag -> Objects.requireNonNullElse(tag.tag(), tag))
                    .distinct()
                    .toList();
        }
    }

    private final Cluster cluster;
    private final Options options;
    private final Pacer pacer;
    private final Progress progress;

    private Analyzer(Cluster cluster, Options options, Pacer pacer, Progress progress) {
        this.cluster = cluster;
        this.options = options;
        this.pacer = pacer;
        this.progress = progress;
    }

    public static AnalysisReport run(Cluster cluster, Options options, Stop stop, Progress progress) {
        checkFiles(options);
        try (Throttle throttle = Throttle.start(new ClusterPair(cluster, cluster), options.limits(), stop, progress)) {
            return new Analyzer(cluster, options, throttle, progress).analyze();
        }
    }

    /** Before the scan, which may be long. */
    private static void checkFiles(Options options) {
        if (options.suggest() != null) {
            new DraftFile(options.suggest()).checkReplaceable();
        }
        if (options.traffic() instanceof TrafficSource.Log log && !Files.isReadable(log.file())) {
            throw RetagException.usage("Cannot read " + log.file() + ". Give --monitor-log a file saved by \"redis-cli"
                    + " MONITOR > FILE\".");
        }
    }

    private AnalysisReport analyze() {
        Measurements measured = cluster.retrying(this::measure);
        TrafficSurvey traffic = new TrafficSurvey(cluster, measured.servers(), options.top());
        traffic.observe(options.traffic(), slotsOf(wanted(measured.diagnose(null, 1, tolerance()))), progress);
        addProfiles(measured, wanted(measured.diagnose(traffic.load(), traffic.coverage(), tolerance())));
        Diagnosis diagnosis = measured.diagnose(traffic.load(), traffic.coverage(), tolerance());
        List<TagProfile> tags = wanted(diagnosis).stream()
                .map(measured.profiles()::get)
                .filter(profile -> profile != null && profile.hasFamilies())
                .toList();
        for (TagProfile tag : tags) {
            traffic.describe(tag);
            tag.recognizeLibraries(cluster, traffic.showsRedisson());
        }
        Suggestion suggestion = options.suggest() == null ? null : suggest(options.suggest(), tags, diagnosis, traffic);
        return measured.report(options, diagnosis, traffic, Blockers.of(tags), suggestion);
    }

    private Measurements measure() {
        Servers servers = Servers.read(cluster);
        long oneIn = options.sample() == 0 ? 1 : Math.max(1, servers.keys() / options.sample());

        Census census = new Census(Math.max(options.top(), DEFAULT_TOP), oneIn);
        EarlyProfiles early = new EarlyProfiles(options.tags(), SlotCounts.read(cluster));
        progress.begin("measuring keys", 0, servers.keys());
        survey(KeyScan.Scope.ALL, oneIn, key -> true, (key, stats) -> {
            census.visit(key, stats);
            early.visit(key, stats);
        });
        return new Measurements(servers, census, profile(oneIn, census, early), oneIn);
    }

    private Map<Key, TagProfile> profile(long oneIn, Census census, EarlyProfiles early) {
        Map<Key, TagProfile> profiles = new LinkedHashMap<>();
        Map<Key, TagProfile> missing = new HashMap<>();
        int withFamilies = MAX_WITH_FAMILIES + options.tags().size();
        for (Key tag : Stream.concat(options.tags().stream(), census.largestTags(census.top()).stream())
                .distinct()
                .toList()) {
            TagProfile profile = early.of(tag);
            if (profile == null) {
                profile = new TagProfile(tag, profiles.size() < withFamilies);
                missing.put(tag, profile);
            }
            profiles.put(tag, profile);
        }
        fill(missing, oneIn, census);
        profiles.values().forEach(TagProfile::settle);
        return profiles;
    }

    /** A busy tag need not be among the largest, whose families are known by now. */
    private void addProfiles(Measurements measured, List<Key> tags) {
        measured.profiles().putAll(cluster.retrying(() -> {
            Map<Key, TagProfile> missing = new LinkedHashMap<>();
            for (Key tag : tags) {
                TagProfile known = measured.profiles().get(tag);
                if (known == null || !known.hasFamilies()) {
                    missing.put(tag, new TagProfile(tag, true));
                }
            }
            fill(missing, measured.oneIn(), measured.census());
            missing.values().forEach(TagProfile::settle);
            return missing;
        }));
    }

    private void fill(Map<Key, TagProfile> empty, long oneIn, Census census) {
        if (!empty.isEmpty()) {
            SlotSet slots = slotsOf(empty.keySet());
            progress.begin(
                    "reading the largest tags",
                    0,
                    slots.stream().mapToLong(census::keysIn).sum());
            survey(
                    KeyScan.Scope.ALL.within(slots),
                    oneIn,
                    key -> empty.containsKey(key.tag()) && !OwnKeys.isOwn(key),
                    (key, stats) -> Objects.requireNonNull(empty.get(key.tag())).add(key, stats));
        }
    }

    /** Lists the wanted keys, and measures one in {@code oneIn}. The others are visited with null for their stats. */
    private void survey(
            KeyScan.Scope scope, long oneIn, Predicate<Key> wanted, BiConsumer<Key, @Nullable KeyStats> visitor) {
        KeySurvey survey = new KeySurvey(cluster, true, pacer, progress);
        Function<List<Key>, List<KeyStats>> paced = keys -> {
            pacer.admit(keys.size());
            pacer.spent(keys.stream().mapToLong(Key::length).sum());
            return survey.sizes(keys);
        };
        survey.each(scope, paced, new KeySurvey.Visitor() {
            @Override
            public boolean listed(Key key) {
                if (!wanted.test(key)) {
                    return false;
                }
                if (isInSample(key, oneIn)) {
                    return true;
                }
                visitor.accept(key, null);
                return false;
            }

            @Override
            public void measured(Key key, KeyStats stats) {
                visitor.accept(key, stats);
            }
        });
    }

    /** By a hash of the name, so that both passes measure the same keys. */
    private static boolean isInSample(Key key, long oneIn) {
        if (oneIn == 1) {
            return true;
        }
        CRC32C hash = new CRC32C();
        hash.update(key.bytes());
        return hash.getValue() < (1L << 32) / oneIn;
    }

    private List<Key> wanted(Diagnosis diagnosis) {
        return options.tags().isEmpty()
                ? diagnosis.tagsToSplit().stream().map(Key::parse).toList()
                : options.tags();
    }

    private static SlotSet slotsOf(Collection<Key> tags) {
        return SlotSet.of(tags.stream().mapToInt(Key::slot).toArray());
    }

    private double tolerance() {
        return Math.min(Diagnosis.EVEN, Objects.requireNonNullElse(options.maxSkew(), Diagnosis.EVEN));
    }

    private Suggestion suggest(Path file, List<TagProfile> tags, Diagnosis diagnosis, TrafficSurvey traffic) {
        Suggester suggester = new Suggester(cluster, new DraftFile(file), options.relax());
        if (tags.isEmpty()) {
            return suggester.none((diagnosis.findings().isEmpty()
                            ? "No tag needs splitting."
                            : "Splitting a large tag is not the cure here.")
                    + " To draft a plan all the same, name the tag with --tag.");
        }
        return suggester.suggest(tags, traffic.others(), traffic.sawCommands());
    }
}
