package dev.retag.cli.html;

import dev.retag.cli.html.BarChart.Amount;
import dev.retag.cli.html.Page.Card;
import dev.retag.cli.html.Page.Tile;
import dev.retag.cli.text.AnalysisSheets;
import dev.retag.cli.text.BlockersText;
import dev.retag.cli.text.PlanText;
import dev.retag.cli.text.Units;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Exit;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.analyze.AnalysisReport.NodeLoad;
import dev.retag.engine.analyze.AnalysisReport.TagLoad;
import dev.retag.engine.analyze.draft.Suggestion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An analysis as a page. */
final class AnalysisPage {
    private static final int TAGS_WITH_FAMILIES = 5;

    private AnalysisPage() {}

    static Page of(AnalysisReport report) {
        AnalysisSheets sheets = new AnalysisSheets(report);
        boolean alert = report.exit() != Exit.DONE;
        boolean calm = report.findings().isEmpty();
        List<NodeLoad> nodes = report.nodes();
        List<SlotChart.Owner> owners = IntStream.range(0, nodes.size())
                .mapToObj(i -> new SlotChart.Owner(
                        i, nodes.get(i).address(), SlotSet.parse(nodes.get(i).slots())))
                .toList();
        return new Page(
                "Analysis",
                nodes.size() + (nodes.size() == 1 ? " primary" : " primaries"),
                alert ? "bad" : calm ? "good" : "warn",
                alert ? "Skew is over " + report.maxSkew() : calm ? "Nothing to split" : "The cluster is uneven",
                report.summary(),
                tiles(report, sheets),
                cards(report),
                BarChart.of(
                        "Data on each primary",
                        "Data is the sum of the keys' sizes. Memory adds the server's own overhead. A line marks the limit.",
                        nodes.stream().map(node -> bars(node, sheets)).toList()),
                SlotChart.of("", List.of(new SlotChart.Series("Now", report.slotBytes(), owners)), sheets::size),
                TableView.of(Stream.of(
                                List.of(BlockersText.sheet(report.blockers()), sheets.outlook()),
                                sheets.suggestedRules(),
                                List.of(sheets.tags()),
                                sheets.families(TAGS_WITH_FAMILIES),
                                sheets.busiestTags(),
                                List.of(sheets.slots(), sheets.biggestKeys()))
                        .flatMap(List::stream)),
                report.notes());
    }

    private static List<Tile> tiles(AnalysisReport report, AnalysisSheets sheets) {
        List<Tile> tiles = new ArrayList<>(List.of(
                new Tile("Skew", (report.sampled() ? "~" : "") + PlanText.skew(report.skew()), "1.00 is even"),
                new Tile("Keys", Units.count(report.keys()), Units.count(report.untaggedKeys()) + " without a tag"),
                new Tile(
                        "Data",
                        sheets.size(report.bytes()),
                        report.sampled() ? "from a sample" : "every key measured")));
        if (!report.tags().isEmpty() && report.bytes() > 0) {
            TagLoad top = report.tags().get(0);
            tiles.add(new Tile(
                    "Largest tag",
                    Units.percent(Math.min(1, (double) top.bytes() / report.bytes())),
                    "{" + top.tag() + "}"));
        }
        return tiles;
    }

    private static List<Card> cards(AnalysisReport report) {
        List<Card> cards = new ArrayList<>();
        report.findings()
                .forEach(advice ->
                        cards.add(new Card("warn", advice.code(), "", advice.message(), List.of(), advice.fix())));
        Suggestion suggestion = report.suggestion();
        if (suggestion != null && suggestion.written()) {
            suggestion
                    .advice()
                    .forEach(text ->
                            cards.add(new Card("warn", "draft", "what the application needs", text, List.of(), "")));
            suggestion.warnings().forEach(text -> cards.add(new Card("warn", "draft", "", text, List.of(), "")));
        } else if (suggestion != null) {
            cards.add(new Card("warn", "draft", "not written", suggestion.summary(), List.of(), ""));
        }
        return cards;
    }

    private static BarChart.Node bars(NodeLoad node, AnalysisSheets sheets) {
        return new BarChart.Node(
                node.address(),
                Units.count(node.keys(), "key") + ", " + Units.count(node.commandsPerSecond(), "command") + " a second",
                node.limitBytes(),
                node.limitBytes() == 0 || node.usedBytes() < node.limitBytes(),
                List.of(
                        new Amount("Data", "after", node.bytes(), sheets.size(node.bytes())),
                        new Amount("Memory", "before", node.usedBytes(), Units.size(node.usedBytes()))));
    }
}
