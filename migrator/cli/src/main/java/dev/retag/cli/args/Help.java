package dev.retag.cli.args;

import dev.retag.cli.text.Text;
import java.util.Collection;

/** The pages of {@code --help}. */
final class Help {
    private static final int COMMAND_COLUMN = 20;
    private static final int OPTION_COLUMN = 29;

    private Help() {}

    static String overview() {
        Text page = new Text()
                .line("retag splits an oversized Redis Cluster hash tag with no downtime.")
                .heading("Usage: retag COMMAND [PLAN] [OPTIONS]")
                .line("       retag --version")
                .heading("Commands");
        for (Verb verb : Verb.values()) {
            page.paragraph(lead(verb.synopsis(), COMMAND_COLUMN), verb.summary);
        }
        return page.heading("A first split")
                .line("  export RETAG_URL=redis://10.0.0.1:6379")
                .line("  retag analyze --suggest plan.yaml")
                .line("  retag plan plan.yaml --html report.html")
                .line("  retag run plan.yaml")
                .line("  retag status plan.yaml")
                .heading("Exit codes")
                .line("  0 done   1 failed   2 bad usage or plan   3 refused by a safety check")
                .line("  4 differences, conflicts or skew found   75 unfinished: run it again")
                .gap()
                .line("For a command's options and examples: retag COMMAND --help")
                .toString();
    }

    static String of(Verb verb) {
        Text page = new Text()
                .line("Usage: retag " + verb.synopsis() + " [OPTIONS]")
                .gap()
                .paragraph(verb.summary);
        page.heading("Examples");
        verb.examples().forEach(example -> page.line("  " + example));
        section(page, "Options", verb.own);
        verb.groups().forEach(group -> section(page, group.title, group.flags()));
        return page.gap()
                .paragraph(
                        "Each option can come from a variable instead, such as " + Flag.LOG_FORMAT.variable() + " for "
                                + Flag.LOG_FORMAT
                                + (verb.operands.isPlan() ? ", and the plan from " + Parser.PLAN_VARIABLE : "")
                                + ". The command line wins.")
                .toString();
    }

    private static void section(Text page, String title, Collection<Flag> flags) {
        if (!flags.isEmpty()) {
            page.heading(title);
            flags.forEach(flag -> page.paragraph(lead(flag.synopsis(), OPTION_COLUMN), flag.help));
        }
    }

    private static String lead(String term, int width) {
        return "  " + term + " ".repeat(Math.max(1, width - term.length()));
    }
}
