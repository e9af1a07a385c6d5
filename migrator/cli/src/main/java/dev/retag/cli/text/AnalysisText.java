package dev.retag.cli.text;

import dev.retag.engine.Exit;
import dev.retag.engine.analyze.AnalysisReport;
import dev.retag.engine.analyze.draft.Suggestion;

/** An analysis for the terminal: the verdict, its causes, the top of each table, and the drafted plan. */
public final class AnalysisText {
    private static final int ROWS = 10;
    private static final int FEW_ROWS = 5;
    private static final int TAGS_WITH_FAMILIES = 3;

    private AnalysisText() {}

    public static String of(AnalysisReport report, boolean relaxed) {
        AnalysisSheets sheets = new AnalysisSheets(report);
        Text text = new Text().paragraph(report.summary());
        if (report.maxSkew() != null) {
            text.line("The skew is " + (report.exit() == Exit.DONE ? "within" : "over") + " --max-skew "
                    + report.maxSkew() + ".");
        }
        report.findings()
                .forEach(advice -> text.heading(advice.code())
                        .paragraph("  ", advice.message())
                        .paragraph("  Fix: ", advice.fix()));
        sheets.nodes().appendTo(text, Integer.MAX_VALUE);
        sheets.tags().appendTo(text, Integer.MAX_VALUE);
        sheets.families(TAGS_WITH_FAMILIES).forEach(sheet -> sheet.appendTo(text, 2 * ROWS));
        sheets.busiestTags().forEach(sheet -> sheet.appendTo(text, ROWS));
        sheets.slots().appendTo(text, FEW_ROWS);
        sheets.biggestKeys().appendTo(text, FEW_ROWS);
        text.gap();
        report.notes().forEach(note -> text.paragraph("Note: ", note));
        BlockersText.append(text, report.blockers());
        sheets.suggestedRules().forEach(sheet -> sheet.appendTo(text, ROWS));
        Suggestion suggestion = report.suggestion();
        if (suggestion != null && !suggestion.written()) {
            text.heading("No plan was written to " + suggestion.file()).paragraph("  ", suggestion.summary());
        } else if (suggestion != null) {
            suggestion.independent().forEach(pattern -> text.line("  independent: " + pattern));
            suggestion.advice().forEach(advice -> text.gap().paragraph("  ", advice));
            suggestion.warnings().forEach(warning -> text.paragraph("  Warning: ", warning));
        }
        sheets.outlook().appendTo(text, Integer.MAX_VALUE);
        if (!relaxed
                && report.blockers().stream()
                        .anyMatch(blocker -> !blocker.independent().isEmpty())) {
            text.gap()
                    .paragraph("To draft the independent entries too, run this again with "
                            + (suggestion == null ? "--suggest FILE " : "") + "--relax.");
        } else if (!report.blockers().isEmpty() && suggestion != null && !suggestion.written()) {
            text.gap()
                    .paragraph(
                            "Take the operations above to the application's developers. Once they are changed, run this again with --forget-traffic.");
        }
        return text.toString();
    }
}
