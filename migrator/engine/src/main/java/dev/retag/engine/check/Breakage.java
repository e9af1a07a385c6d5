package dev.retag.engine.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Sighting;
import dev.retag.engine.check.traffic.KeyGroup;
import dev.retag.engine.check.traffic.TrafficSummary;
import dev.retag.engine.survey.PlanReport.TrafficGroup;
import dev.retag.engine.survey.PlanReport.TrafficVerdict;
import dev.retag.redis.Glob;
import dev.retag.redis.traffic.KeyedOperation;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Sorts observed operations into those that a plan breaks, which become sightings, and those that it leaves working. */
final class Breakage implements Consumer<KeyGroup> {
    /** The most shapes listed, of each verdict, so that safe traffic cannot crowd out what breaks. */
    private static final int MAX_GROUPS = 500;

    private static final int MAX_PATTERNS = 2000;
    private static final int MAX_SHAPES = 12;
    private static final int EXAMPLE_KEYS = 6;

    private record Shape(KeyGroup.Kind kind, String command, List<String> keys) {}

    private static final class Uses {
        final String calls;
        final List<String> example;
        long count;

        Uses(String calls, List<String> example) {
            this.calls = calls;
            this.example = example;
        }
    }

    private final Mapping mapping;
    private final Sightings sightings;
    private final Map<Shape, Uses> safe = new HashMap<>();
    private final Map<Shape, Uses> unsafe = new HashMap<>();

    /** Judging a pattern is slow, so each shape is judged once, and after the watch. */
    private final Map<String, Sighting> patterns = new LinkedHashMap<>();

    private final Map<Key, Key> sortPatterns = new HashMap<>();
    private long unlisted;

    Breakage(Mapping mapping, Sightings sightings) {
        this.mapping = mapping;
        this.sightings = sightings;
    }

    /** A script or a WATCH can reach into several slots of one node. Only keys that share a slot today are judged. */
    @Override
    public void accept(KeyGroup group) {
        if (group.kind() == KeyGroup.Kind.BUILT) {
            sightings.add(sighting(Sighting.BUILT_NAME, group, group.keys()));
        } else if (group.kind() == KeyGroup.Kind.UNMAPPED) {
            sightings.add(sighting(Sightings.UNMAPPED_NAME, group, group.keys()));
        } else if (group.kind() == KeyGroup.Kind.PATTERN) {
            Sighting pattern = sighting(Sighting.KEY_PATTERN, group, group.keys());
            if (patterns.size() < MAX_PATTERNS) {
                patterns.putIfAbsent(pattern.field(mapping), pattern);
            }
        } else if (group.operation().operands().size() > 1) {
            KeyedOperation whole = isSort(group) ? group.operation().renamed(this::keyReadBy) : group.operation();
            whole.keys().stream()
                    .map(Key::slot)
                    .distinct()
                    .forEach(slot -> judge(group, whole.only(key -> key.slot() == slot)));
        }
    }

    private static boolean isSort(KeyGroup group) {
        return group.command().contains("SORT") || group.calls().contains("SORT");
    }

    /** A BY or GET pattern that no rule matches as it stands may still read keys that move. This makes one up. */
    private Key keyReadBy(Key pattern) {
        String text = new String(pattern.bytes(), ISO_8859_1);
        int star = text.indexOf('*');
        if (star < 0 || mapping.ruleOf(pattern) != Mapping.UNMATCHED) {
            return pattern;
        }
        if (sortPatterns.size() >= MAX_PATTERNS) {
            sortPatterns.clear();
        }
        return sortPatterns.computeIfAbsent(pattern, unused -> {
            Glob glob = new Glob(Glob.escape(text.substring(0, star)) + "*" + Glob.escape(text.substring(star + 1)));
            return GlobDifference.find(mapping, List.of(glob), List.of())
                    .map(GlobDifference::oldName)
                    .orElse(pattern);
        });
    }

    private static Sighting sighting(String code, KeyGroup group, List<Key> keys) {
        return new Sighting(code, group.command(), keys, group.calls());
    }

    private void judge(KeyGroup group, KeyedOperation together) {
        List<Key> keys = together.keys();
        if (keys.size() < 2 || keys.stream().allMatch(key -> mapping.forward(key) == null)) {
            return;
        }
        Map<Shape, Uses> groups = sightings.add(together, group.client()) ? unsafe : safe;
        List<String> shapes = keys.stream()
                .map(key -> KeyShape.of(key, mapping))
                .distinct()
                .sorted()
                .limit(MAX_SHAPES)
                .toList();
        Shape shape = new Shape(group.kind(), group.command(), shapes);
        if (groups.size() < MAX_GROUPS || groups.containsKey(shape)) {
            groups.computeIfAbsent(shape, unused -> new Uses(group.calls(), example(keys))).count++;
        } else {
            unlisted++;
        }
    }

    /** Keys that part come first, so that a shortened example still shows why. */
    private List<String> example(List<Key> keys) {
        Map<Key, Key> byTag = new LinkedHashMap<>();
        keys.forEach(old ->
                byTag.putIfAbsent(RuleChecks.hashed(Objects.requireNonNullElse(mapping.forward(old), old)), old));
        return Stream.concat(byTag.values().stream(), keys.stream())
                .distinct()
                .limit(EXAMPLE_KEYS)
                .map(Key::toString)
                .toList();
    }

    void end() {
        patterns.values().forEach(sightings::add);
    }

    TrafficVerdict verdict(TrafficSummary summary) {
        return new TrafficVerdict(summary.source(), summary.commands(), listed(unsafe), listed(safe), unlisted);
    }

    private static List<TrafficGroup> listed(Map<Shape, Uses> groups) {
        return groups.entrySet().stream()
                .map(entry -> new TrafficGroup(
                        entry.getKey().kind().name().toLowerCase(Locale.ROOT),
                        entry.getKey().command(),
                        entry.getValue().calls,
                        entry.getKey().keys(),
                        entry.getValue().count,
                        entry.getValue().example))
                .sorted(Comparator.comparingLong(TrafficGroup::count).reversed().thenComparing(TrafficGroup::toString))
                .toList();
    }
}
