package dev.retag.engine.analyze.draft;

import dev.retag.client.names.Mapping;
import dev.retag.engine.analyze.draft.family.Shapes;
import dev.retag.engine.plan.Blocker;
import dev.retag.redis.split.Parting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * The operations that keep some tags from being split, and what curing each would free.
 *
 * @param list those that tie down the most first, tag by tag
 * @param bytes what the tags hold
 * @param splitNow what can be spread over new tags with every operation kept whole
 */
public record Blockers(List<Blocker> list, long bytes, long splitNow) {
    /** Each costs two trial drafts. */
    private static final int MAX_FOR_A_TAG = 30;

    private static final TagSplit.Options STRICT = new TagSplit.Options(Draft.MAX_PATTERNS, false);

    private record Kind(String command, Set<String> shapes) {
        static Kind of(Use use) {
            return new Kind(use.operation().command(), Set.copyOf(use.shapes()));
        }
    }

    public static Blockers of(List<TagProfile> tags) {
        long[] now = tags.stream()
                .mapToLong(tag -> TagSplit.of(tag, STRICT).split().bytes())
                .toArray();
        long splitNow = LongStream.of(now).sum();
        List<Blocker> list = new ArrayList<>();
        for (int i = 0; i < tags.size(); i++) {
            long soFar = list.isEmpty()
                    ? splitNow
                    : Objects.requireNonNull(list.get(list.size() - 1).splitAfter());
            list.addAll(of(tags.get(i), soFar - now[i]));
        }
        return new Blockers(
                list, tags.stream().mapToLong(tag -> tag.tally().bytes()).sum(), splitNow);
    }

    /** @param inOtherTags what can be split elsewhere by the time that this tag's turn comes */
    private static List<Blocker> of(TagProfile tag, long inOtherTags) {
        TagSplit finest = new TagSplit(tag, STRICT, TagSplit.Ties.IGNORE, use -> true);
        Mapping mapping = finest.mapping();
        Map<Kind, Use> blocking = new LinkedHashMap<>();
        finest.broken(mapping).stream()
                .filter(use -> !use.keys().stream().allMatch(finest.libraries::followsItsPrefix))
                .forEach(use -> blocking.merge(Kind.of(use), use, Use::plus));
        if (blocking.isEmpty()) {
            return List.of();
        }
        long free = wholeEntities(tag, use -> !blocking.containsKey(Kind.of(use)));
        Map<Kind, Long> tied = new LinkedHashMap<>();
        blocking.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().calls()))
                .limit(MAX_FOR_A_TAG)
                .map(Map.Entry::getKey)
                .forEach(kind -> tied.put(
                        kind,
                        free
                                - wholeEntities(
                                        tag, use -> kind.equals(Kind.of(use)) || !blocking.containsKey(Kind.of(use)))));
        Set<Kind> cured = new HashSet<>();
        List<Blocker> list = new ArrayList<>();
        for (Kind kind : tied.keySet().stream()
                .sorted(Comparator.comparing(tied::get).reversed())
                .toList()) {
            cured.add(kind);
            Use use = Objects.requireNonNull(blocking.get(kind));
            List<String> entries = finest.cureOf(use, mapping).stream()
                    .map(family -> Shapes.pattern(family.shape(), tag.tag()))
                    .toList();
            list.add(new Blocker(
                    use.operation().command(),
                    use.shapes(),
                    use.calls(),
                    use.clients().stream().sorted().toList(),
                    use.operation().firstLine(),
                    Math.max(0, tied.getOrDefault(kind, 0L)),
                    cure(use, mapping, entries),
                    entries,
                    inOtherTags
                            + TagSplit.of(tag, STRICT, other -> !cured.contains(Kind.of(other)))
                                    .split()
                                    .bytes()));
        }
        return list;
    }

    private static long wholeEntities(TagProfile tag, Predicate<Use> respected) {
        return new TagSplit(tag, STRICT, TagSplit.Ties.HOLD_ENTITIES, respected)
                .split()
                .bytes();
    }

    private static String cure(Use use, Mapping mapping, List<String> entries) {
        if (!use.observed()) {
            return "One name holds the other, so they may be parts of one object. If they are not, run analyze again while"
                    + " the application uses both, or write their rule yourself.";
        }
        return Blocker.cure(
                entries,
                use.under(mapping, key -> true) instanceof Parting.Refused refused
                        ? refused.reason()
                        : "a library needs its keys together");
    }
}
