package dev.retag.engine.survey;

import dev.retag.client.names.Slots;
import dev.retag.engine.Words;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.survey.PlanReport.NodeForecast;
import dev.retag.engine.survey.PlanReport.SlotMap;
import dev.retag.engine.survey.PlanReport.TagForecast;
import dev.retag.engine.survey.WavePlanner.Schedule;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** What the nodes and the slots hold before, during and after the moves. Existing receipts are gone after. */
public record Forecast(List<Primary> servers, Moves moves, Moves receipts, WavePlanner planner, Schedule schedule) {
    private static final double SKEWED = 1.5;

    /** Less of an excess than this is within what idle servers differ by. */
    private static final long NOTABLE_BYTES = 1 << 20;

    public List<NodeForecast> nodes(CommandForecast commands) {
        return IntStream.range(0, servers.size())
                .mapToObj(index -> node(index, commands))
                .toList();
    }

    private NodeForecast node(int index, CommandForecast commands) {
        Primary server = servers.get(index);
        long before = server.info().number("used_memory", 0);
        long after = before + growth(server);
        return new NodeForecast(
                server.node().address(),
                server.source() ? "source" : "target",
                server.slots().toString(),
                server.keys(),
                server.keys()
                        + server.arriving(moves.keysTo)
                        - server.arriving(receipts.keysTo)
                        - server.leaving(moves.keysFrom),
                before,
                Math.max(after, before + schedule.peaks().get(index)),
                after,
                server.memory().limit(),
                schedule.shortages().stream().noneMatch(shortage -> shortage.host() == index),
                commands.of(server.node()).before(),
                commands.of(server.node()).after());
    }

    /** Sizes are estimates, so a node is never forecast to give back more than it holds. */
    private long growth(Primary server) {
        return server.arriving(moves.bytesTo)
                - server.arriving(receipts.bytesTo)
                - Math.min(server.leaving(moves.bytesFrom), Skew.data(server.info()));
    }

    public double skewBefore() {
        return Skew.of(ofSources(server -> Skew.data(server.info())));
    }

    public double skewAfter() {
        return Skew.of(ofSources(this::dataAfter));
    }

    private long dataAfter(Primary server) {
        return Skew.data(server.info()) + growth(server);
    }

    private long[] ofSources(ToLongFunction<Primary> figure) {
        return servers.stream().filter(Primary::source).mapToLong(figure).toArray();
    }

    public Optional<Finding> stillSkewed(Plan plan, List<TagForecast> largestTags) {
        long most = Arrays.stream(ofSources(this::dataAfter)).max().orElse(0);
        long excess = Math.round(most - most / skewAfter());
        if (skewAfter() <= SKEWED || excess < NOTABLE_BYTES) {
            return Optional.empty();
        }
        Primary fullest = servers.stream()
                .filter(server -> server.source() && dataAfter(server) == most)
                .findFirst()
                .orElseThrow();
        List<String> causes = largestTags.stream()
                .filter(tag ->
                        (fullest.target() || !tag.moved()) && fullest.slots().contains(tag.slot()))
                .filter(tag -> tag.bytes() > excess / 10)
                .map(tag -> "{" + tag.tag() + "} " + (tag.moved() ? "gets " : "keeps ") + Words.count(tag.keys(), "key")
                        + ", " + Words.bytes(tag.bytes()))
                .toList();
        return Optional.of(FindingCode.STILL_SKEWED.found(
                plan,
                String.format(
                        Locale.ROOT,
                        "Afterwards %s holds %.1f times the mean of the primaries' data.",
                        fullest.node(),
                        skewAfter()),
                causes.isEmpty()
                        ? "The cause lies outside this plan's tags; retag analyze finds it."
                        : "Split these tags further, with a finer id inside the braces or more rules.",
                1,
                causes));
    }

    public WayBack wayBack() {
        return WayBack.forecast(servers(), moves);
    }

    /** Reads the servers' own counts where it may, and else shows only the keys that the census saw. */
    public SlotMap slots(ClusterPair clusters, SourceCensus census) {
        long[] staying = census.stayingBySlot;
        Optional<long[]> source = SlotCounts.read(clusters.source());
        Optional<long[]> target = clusters.separate() ? SlotCounts.read(clusters.target()) : source;
        boolean all = source.isPresent() && target.isPresent();
        long[] before = all
                ? source.orElseThrow()
                : IntStream.range(0, Slots.COUNT)
                        .mapToLong(slot -> staying[slot] + moves.keysFrom[slot])
                        .toArray();
        long[] there = all ? target.orElseThrow() : new long[Slots.COUNT];
        IntToLongFunction untouched =
                clusters.separate() ? slot -> there[slot] : slot -> before[slot] - moves.keysFrom[slot];
        return new SlotMap(
                Arrays.stream(before).boxed().toList(),
                IntStream.range(0, Slots.COUNT)
                        .mapToObj(slot ->
                                Math.max(0, untouched.applyAsLong(slot) - receipts.keysTo[slot]) + moves.keysTo[slot])
                        .toList(),
                all);
    }
}
