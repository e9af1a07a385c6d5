package dev.retag.cli.text;

import dev.retag.engine.plan.Finding;
import java.util.List;

/** Findings for the terminal, each with its examples and its fix. */
public final class FindingsText {
    private FindingsText() {}

    public static void append(Text text, List<Finding> findings) {
        for (Finding finding : findings) {
            text.heading(finding.code() + " (" + effect(finding) + ")").paragraph("  ", finding.message());
            finding.examples().forEach(example -> text.line("    " + example));
            text.paragraph("  Fix: ", finding.fix());
            if (!finding.independent().isEmpty()) {
                text.line(
                                "  To let the proxy run it across tags, add this to the plan, under its \"independent\" if it has one:")
                        .line("independent:");
                finding.independent().forEach(line -> text.line("  " + line));
            }
            if (!finding.accept().isEmpty()) {
                text.line("  If it is harmless, add this to the plan, under its \"accept\" if it has one:")
                        .line("accept:");
                finding.accept().forEach(line -> text.line("  " + line));
            }
        }
    }

    public static String effect(Finding finding) {
        return finding.stops() ? "stops the job" : "worth knowing";
    }
}
