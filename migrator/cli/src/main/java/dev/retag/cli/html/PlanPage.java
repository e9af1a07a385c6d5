package dev.retag.cli.html;

import dev.retag.cli.html.BarChart.Amount;
import dev.retag.cli.html.Page.Card;
import dev.retag.cli.html.Page.Tile;
import dev.retag.cli.text.BlockersText;
import dev.retag.cli.text.FindingsText;
import dev.retag.cli.text.PlanSheets;
import dev.retag.cli.text.PlanText;
import dev.retag.cli.text.Sheet;
import dev.retag.cli.text.Units;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.survey.PlanReport.NodeForecast;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A dry run as a page. */
final class PlanPage {
    private static final int RENAMES_PER_RULE = 3;

    private PlanPage() {}

    /** {@code extra} tables come before the report's own. */
    static Page of(PlanReport report, List<Sheet> extra) {
        PlanSheets sheets = new PlanSheets(report);
        return new Page(
                "Dry run",
                report.job(),
                switch (report.verdict()) {
                    case READY -> "good";
                    case CAUTION -> "warn";
                    case REFUSED -> "bad";
                },
                switch (report.verdict()) {
                    case READY -> "Ready to run";
                    case CAUTION -> "Ready, with findings";
                    case REFUSED -> "Refused";
                },
                report.summary(),
                tiles(report, sheets),
                report.findings().stream()
                        .map(finding -> new Card(
                                finding.stops() ? "bad" : "warn",
                                finding.code(),
                                FindingsText.effect(finding),
                                finding.message(),
                                Stream.concat(
                                                finding.examples().stream(),
                                                finding.independent().stream().map(line -> "independent: " + line))
                                        .toList(),
                                finding.fix()))
                        .toList(),
                BarChart.of(
                        "Memory on each primary",
                        "At the peak, copies and their receipts stand beside the old keys. A line marks the limit.",
                        report.nodes().stream().map(PlanPage::bars).toList()),
                slots(report),
                TableView.of(Stream.of(
                                extra,
                                List.of(BlockersText.sheet(report.blockers())),
                                sheets.traffic(),
                                List.of(
                                        sheets.storedNames(),
                                        sheets.rules(),
                                        sheets.renames(RENAMES_PER_RULE),
                                        sheets.largestTags()))
                        .flatMap(List::stream)),
                sheets.notes());
    }

    private static List<Tile> tiles(PlanReport report, PlanSheets sheets) {
        PlanReport.Timing timing = report.timing();
        return List.of(
                new Tile("Keys that move", Units.count(report.keys()), sheets.size(report.bytes())),
                new Tile(
                        "Skew",
                        PlanText.skew(report.skewBefore()) + " → " + PlanText.skew(report.skewAfter()),
                        "1.00 is even"),
                new Tile(
                        "Duration",
                        "~" + Units.duration(timing.totalMs()),
                        Units.duration(timing.copyMs()) + " to copy"),
                new Tile("Hold", "~" + Units.duration(timing.holdMs()), "at each cutover"),
                new Tile("Waves", String.valueOf(report.waves().requested()), sheets.waves()));
    }

    private static BarChart.Node bars(NodeForecast node) {
        return new BarChart.Node(
                PlanSheets.name(node),
                Units.count(node.keysBefore()) + " → " + Units.count(node.keysAfter(), "key")
                        + (node.commandsAfter() == null
                                ? ""
                                : ", " + Units.count(node.commandsBefore()) + " → " + PlanSheets.commandsAfter(node)
                                        + " commands a second"),
                node.limitBytes(),
                node.fits(),
                List.of(
                        new Amount("Before", "before", node.beforeBytes(), Units.size(node.beforeBytes())),
                        new Amount("Peak", "peak", node.peakBytes(), Units.size(node.peakBytes())),
                        new Amount("After", "after", node.afterBytes(), Units.size(node.afterBytes()))));
    }

    private static SlotChart slots(PlanReport report) {
        List<SlotChart.Owner> source = owners(report, "source");
        List<SlotChart.Owner> target = owners(report, "target");
        return SlotChart.of(
                report.slots().allKeys() ? "" : "Only the keys of the source tags are shown.",
                List.of(
                        new SlotChart.Series("Before", report.slots().keysBefore(), source),
                        new SlotChart.Series(
                                target.isEmpty() ? "After" : "After, on the target cluster",
                                report.slots().keysAfter(),
                                target.isEmpty() ? source : target)),
                keys -> Units.count(keys, "key"));
    }

    private static List<SlotChart.Owner> owners(PlanReport report, String cluster) {
        List<NodeForecast> nodes = report.nodes();
        return IntStream.range(0, nodes.size())
                .filter(i -> nodes.get(i).cluster().equals(cluster))
                .mapToObj(i -> new SlotChart.Owner(
                        i, nodes.get(i).address(), SlotSet.parse(nodes.get(i).slots())))
                .toList();
    }
}
