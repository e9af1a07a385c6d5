package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.Slots;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.survey.PlanReport.Rename;
import dev.retag.engine.survey.PlanReport.RuleForecast;
import dev.retag.engine.survey.PlanReport.TagForecast;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Running totals over the keys of the source tags. Its size does not grow with their number. */
public final class SourceCensus {
    private static final int SAMPLE_RENAMES = 3;
    private static final int LARGEST_TAGS = 10;

    private static final class RuleTotals {
        final BitSet slots = new BitSet();
        final List<Rename> samples = new ArrayList<>();
        long keys;
        long bytes;
        long unmeasured;
        long freed;
        long added;
    }

    final Moves moves = new Moves();

    final long[] stayingBySlot = new long[Slots.COUNT];
    long streams;
    private long kept;
    private final Moves unmeasured = new Moves();
    private final Mapping mapping;

    private final List<RuleTotals> rules;
    private final HeavyHitters newTags = new HeavyHitters();
    private final HeavyHitters oldTags = new HeavyHitters();
    private final UnmatchedKeys unmatched;

    SourceCensus(Mapping mapping) {
        this.mapping = mapping;
        this.unmatched = new UnmatchedKeys(mapping);
        this.rules = mapping.rules().stream().map(rule -> new RuleTotals()).toList();
    }

    /** A key that is still to switch. */
    void moving(int index, Key old, Key renamed, KeyStats stats) {
        int slot = renamed.slot();
        RuleTotals rule = rules.get(index);
        rule.keys++;
        rule.bytes += stats.bytes();
        rule.slots.set(slot);
        if (rule.samples.size() < SAMPLE_RENAMES) {
            rule.samples.add(new Rename(old.toString(), old.slot(), renamed.toString(), slot));
        }
        leftOver(old, stats);
        long added = Math.max(1, Footprint.added(stats, old, renamed));
        moves.arrive(slot, 1, added);
        rule.freed += Footprint.freed(stats);
        rule.added += added;
        Key tag = renamed.tag();
        if (tag != null) {
            newTags.add(tag, stats.bytes());
        }

        streams += stats.type().equals("stream") ? 1 : 0;
    }

    /** The same for a key outside the sample. */
    void unmeasured(int index, Key old, Key renamed) {
        rules.get(index).unmeasured++;
        unmeasured.leave(old.slot(), 1, 0);
        unmeasured.arrive(renamed.slot(), 1, 0);
    }

    /** Adds the keys outside the sample to the moves, each as a mean in which a rule weighs by its own such keys. */
    void estimateUnmeasured() {
        double freed = 0;
        double added = 0;
        for (RuleTotals rule : rules) {
            double share = (double) rule.unmeasured / Math.max(1, rule.keys) / Math.max(1, unmeasured.keys());
            freed += share * rule.freed;
            added += share * rule.added;
            rule.keys += rule.unmeasured;
        }
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            moves.leave(slot, unmeasured.keysFrom[slot], Math.round(freed * unmeasured.keysFrom[slot]));
            moves.arrive(slot, unmeasured.keysTo[slot], Math.round(added * unmeasured.keysTo[slot]));
        }
    }

    /** An old key that cleanup will delete. */
    void leftOver(Key old, KeyStats stats) {
        moves.leave(old.slot(), 1, Footprint.freed(stats));
    }

    /** A key of a source tag that no rule moves. */
    void staying(Key key, KeyStats stats) {
        stayingBySlot[key.slot()]++;
        oldTags.add(Objects.requireNonNullElse(key.tag(), key), stats.bytes());
        if (mapping.ruleOf(key) == Mapping.KEPT) {
            kept++;
        } else {
            unmatched.add(key, stats.bytes());
        }
    }

    public long keys() {
        return rules.stream().mapToLong(rule -> rule.keys).sum();
    }

    public long bytes() {
        return rules.stream().mapToLong(rule -> rule.bytes).sum();
    }

    public long kept() {
        return kept;
    }

    public UnmatchedKeys unmatched() {
        return unmatched;
    }

    public Moves moves() {
        return moves;
    }

    /** The keys that are still to switch, by target slot. */
    public long[] keysBySlot() {
        return moves.keysTo.clone();
    }

    public List<RuleForecast> rules() {
        return IntStream.range(0, rules.size())
                .mapToObj(i -> new RuleForecast(
                        mapping.rules().get(i).from(),
                        mapping.rules().get(i).to(),
                        rules.get(i).keys,
                        rules.get(i).bytes,
                        rules.get(i).slots.cardinality(),
                        List.copyOf(rules.get(i).samples)))
                .toList();
    }

    public List<TagForecast> largestTags() {
        return Stream.concat(largest(newTags, true), largest(oldTags, false))
                .sorted(Comparator.comparingLong(TagForecast::bytes).reversed())
                .limit(LARGEST_TAGS)
                .toList();
    }

    public boolean forgotTags() {
        return newTags.floor() > 0 || oldTags.floor() > 0;
    }

    private static Stream<TagForecast> largest(HeavyHitters tags, boolean moved) {
        return tags.top(LARGEST_TAGS).stream()
                .map(tag -> new TagForecast(
                        tag.toString(),
                        Slots.crc16(tag.bytes(), 0, tag.length()) % Slots.COUNT,
                        tags.count(tag),
                        tags.seen(tag),
                        moved));
    }
}
