package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.types.PageSize;
import dev.retag.engine.value.types.SortedSetAdapter;
import dev.retag.engine.value.types.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Finds the members that a sorted set has lost and its shadow still has. Between two members that both hold, the
 * difference in rank says how many are missing, so the search narrows in on them. Writes that run meanwhile can mislead
 * it, which only costs reads: it names suspects, and proves nothing.
 */
final class RankSearch {
    private static final int PROBES = 15;
    private static final int SHORT_SPAN = 48;
    private static final int MAX_SPANS = 32;
    private static final int MAX_SUSPECTS = 4000;

    /** A member of both the shadow and the live key, with its ZRANK in each. */
    private record Anchor(long copyRank, long liveRank) {}

    /** The members of the shadow between two anchors. */
    private record RankRange(Anchor low, Anchor high) {
        long size() {
            return high.copyRank - low.copyRank - 1;
        }

        long missing() {
            return size() - (high.liveRank - low.liveRank - 1);
        }

        long probe(int number) {
            return low.copyRank + (size() + 1) * (number + 1) / (PROBES + 1);
        }
    }

    private final Source live;
    private final Source copy;
    private final Consumer<Key> suspects;
    private long room = MAX_SUSPECTS;

    RankSearch(Source live, Source copy, Consumer<Key> suspects) {
        this.live = live;
        this.copy = copy;
        this.suspects = suspects;
    }

    void run() {
        Anchor end = new Anchor(copy.ask("ZCARD").number(), live.ask("ZCARD").number());
        List<RankRange> spans = List.of(new RankRange(new Anchor(-1, -1), end));
        while (!spans.isEmpty() && room > 0) {
            List<RankRange> worst = spans.stream()
                    .filter(span -> span.size() > 0 && span.missing() > 0)
                    .sorted(Comparator.comparingLong(RankRange::missing).reversed())
                    .limit(MAX_SPANS)
                    .toList();
            suspect(worst.stream().filter(span -> span.size() <= SHORT_SPAN).toList());
            spans = divide(
                    worst.stream().filter(span -> span.size() > SHORT_SPAN).toList());
        }
    }

    private List<RankRange> divide(List<RankRange> spans) {
        List<Command> reads = new ArrayList<>();
        for (RankRange span : spans) {
            for (int i = 0; i < PROBES; i++) {
                reads.add(Command.of("ZRANGE", copy.key(), span.probe(i), span.probe(i), "WITHSCORES"));
            }
        }
        List<ServerReply> probes = copy.callAll(reads);
        List<Command> lookUps = new ArrayList<>();
        for (ServerReply probe : probes) {
            if (probe.items().isEmpty()) {
                throw ShadowLost.unexplained();
            }
            lookUps.add(Command.of("ZRANK", live.key(), probe.items().get(0).bytes()));
            lookUps.add(Command.of("ZSCORE", live.key(), probe.items().get(0).bytes()));
        }
        List<ServerReply> found = live.callAll(lookUps);
        List<RankRange> parts = new ArrayList<>();
        int at = 0;
        for (RankRange span : spans) {
            Anchor low = span.low();
            for (int i = 0; i < PROBES; i++, at++) {
                if (isInPlace(probes.get(at), found.get(2 * at), found.get(2 * at + 1))) {
                    Anchor anchor = new Anchor(span.probe(i), found.get(2 * at).number());
                    parts.add(new RankRange(low, anchor));
                    low = anchor;
                }
            }
            if (low.equals(span.low())) {
                suspect(List.of(span));
            } else {
                parts.add(new RankRange(low, span.high()));
            }
        }
        return parts;
    }

    private static boolean isInPlace(ServerReply probe, ServerReply rank, ServerReply score) {
        return !rank.isNil()
                && !score.isNil()
                && SortedSetAdapter.score(score.bytes())
                        == SortedSetAdapter.score(probe.items().get(1).bytes());
    }

    /**
     * Marks the members of these ranges as possibly removed. Of a long range it marks the middle, which is likeliest to
     * be gone.
     */
    private void suspect(List<RankRange> spans) {
        List<Command> reads = new ArrayList<>();
        for (RankRange span : spans) {
            long count = Math.min(room, span.size());
            long first = span.low().copyRank() + 1 + (span.size() - count) / 2;
            for (long from = first; from < first + count; from += PageSize.MAX_ELEMENTS) {
                long to = Math.min(first + count, from + PageSize.MAX_ELEMENTS) - 1;
                reads.add(Command.of("ZRANGE", copy.key(), from, to));
            }
            room -= count;
        }
        for (ServerReply members : copy.callAll(reads)) {
            members.items().forEach(member -> suspects.accept(Key.of(member.bytes())));
        }
    }
}
