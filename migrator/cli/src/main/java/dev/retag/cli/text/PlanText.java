package dev.retag.cli.text;

import dev.retag.engine.survey.PlanReport;
import dev.retag.engine.survey.PlanReport.RuleForecast;
import java.util.Locale;

/** A dry run for the terminal: the verdict, the findings, what moves, and the forecast. */
public final class PlanText {
    private static final int ROWS = 10;
    private static final int FEW_ROWS = 5;

    private PlanText() {}

    public static String of(PlanReport report) {
        PlanSheets sheets = new PlanSheets(report);
        Text text = new Text().paragraph(report.summary());
        FindingsText.append(text, report.findings());
        BlockersText.append(text, report.blockers());
        for (int i = 0; i < report.rules().size(); i++) {
            rule(text, i + 1, report.rules().get(i), sheets);
        }
        if (!sheets.rules().note().isEmpty()) {
            text.gap().paragraph(sheets.rules().note());
        }
        sheets.nodes().appendTo(text, Integer.MAX_VALUE);
        PlanReport.Timing timing = report.timing();
        text.heading("The job " + report.job())
                .table(Table.fields()
                        .row("Moves", Units.count(report.keys(), "key") + ", " + sheets.size(report.bytes()))
                        .row("Skew", skew(report.skewBefore()) + " now, " + skew(report.skewAfter()) + " after")
                        .row("Waves", report.waves().requested() + " (" + sheets.waves() + ")")
                        .row("Way back", sheets.wayBack())
                        .row(
                                "Duration",
                                "about " + Units.duration(timing.totalMs()) + ", of which "
                                        + Units.duration(timing.copyMs()) + " to copy")
                        .row("Hold", "about " + Units.duration(timing.holdMs())));
        sheets.storedNames().appendTo(text, ROWS);
        sheets.largestTags().appendTo(text, FEW_ROWS);
        sheets.traffic().forEach(sheet -> traffic(text, sheet));
        text.gap();
        sheets.notes().forEach(note -> text.paragraph("Note: ", note));
        return text.toString();
    }

    public static String skew(double skew) {
        return String.format(Locale.ROOT, "%.2f", skew);
    }

    private static void rule(Text text, int number, RuleForecast rule, PlanSheets sheets) {
        Table names = new Table("", "", "", "").row(rule.from(), "->", rule.to(), "");
        rule.samples().stream()
                .limit(2)
                .forEach(sample -> names.row(
                        sample.from(), "->", sample.to(), "slot " + sample.fromSlot() + " -> " + sample.toSlot()));
        text.heading("Rule " + number + ": " + Units.count(rule.keys(), "key") + ", " + sheets.size(rule.bytes())
                        + ", into " + Units.count(rule.slots(), "slot"))
                .table(names);
    }

    /** Lists of key names are too wide for columns. */
    private static void traffic(Text text, Sheet sheet) {
        if (sheet.rows().isEmpty()) {
            return;
        }
        text.heading(sheet.title());
        sheet.rows().stream()
                .limit(ROWS)
                .map(Sheet.Row::cells)
                .forEach(cells -> text.line("  " + cells.get(0) + " x " + cells.get(1))
                        .paragraph("    keys:    ", cells.get(2))
                        .paragraph("    example: ", cells.get(3)));
        Sheet.appendRemainder(text, sheet.rows().size() - ROWS);
    }
}
