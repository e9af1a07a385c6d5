package dev.retag.cli.demo;

import dev.retag.cli.text.PlanText;
import dev.retag.cli.text.Sheet;
import dev.retag.cli.text.Sheet.Row;
import dev.retag.cli.text.Table;
import dev.retag.cli.text.Text;
import dev.retag.cli.text.Units;
import dev.retag.engine.Exit;
import java.util.List;

/** The demo's result, for the terminal and as tables for its HTML report. */
public final class DemoText {
    private static final String APPLICATION = "The application, writing throughout";

    private DemoText() {}

    public static String of(DemoReport report) {
        Text text = new Text()
                .paragraph(
                        report.exit() == Exit.DONE
                                ? "Moved " + Units.count(report.keys(), "key") + " in "
                                        + Units.duration(report.splitMs())
                                        + " under live writes. Skew went from " + PlanText.skew(report.skewBefore())
                                        + " to " + PlanText.skew(report.skewAfter()) + "; 1.00 is even."
                                : "The demo failed its own checks. Keys missing: " + Units.count(report.keysMissing())
                                        + ". Old keys left: " + Units.count(report.oldKeysLeft()) + ".");
        report.rules().forEach(rule -> text.line("  " + rule.from() + "  ->  " + rule.to()));
        report.independent().forEach(pattern -> text.line("  " + pattern + "  is independent"));
        nodes(report).appendTo(text, Integer.MAX_VALUE);
        Table fields = new Table("", ">");
        application(report).rows().forEach(row -> fields.row(row.cells().toArray()));
        return text.heading(APPLICATION)
                .table(fields)
                .heading("Report: " + report.html())
                .toString();
    }

    static List<Sheet> sheets(DemoReport report) {
        return List.of(nodes(report), application(report));
    }

    private static Sheet nodes(DemoReport report) {
        return Sheet.of(
                "Measured before and after the split",
                "",
                report.nodes(),
                node -> Row.of(
                        node.address(),
                        Units.count(node.keysBefore()) + " -> " + Units.count(node.keysAfter()),
                        Units.size(node.dataBefore()) + " -> " + Units.size(node.dataAfter()),
                        Units.size(node.beforeBytes()) + " -> " + Units.size(node.afterBytes())),
                "`Primary",
                ">Keys",
                ">Data",
                ">Memory");
    }

    private static Sheet application(DemoReport report) {
        return new Sheet(
                APPLICATION,
                "",
                List.of("What", ">Measured"),
                List.of(
                        Row.of("Operations acknowledged", Units.count(report.writesAcknowledged())),
                        Row.of("Writes lost", Units.count(report.writesLost())),
                        Row.of("Errors seen", Units.count(report.errors())),
                        Row.of("Slowest write", Units.duration(report.longestWaitMs()))));
    }
}
