package dev.retag.cli.args;

import dev.retag.cli.text.Text;
import java.util.Collection;
import java.util.List;

/** The pages of {@code --help}. */
final class Help {
    private static final int COMMAND_COLUMN = 20;
    private static final int OPTION_COLUMN = 29;

    private static final List<Section> SECTIONS = List.of(
            new Section(
                    "Everyday commands",
                    List.of(
                            Verb.PROXY,
                            Verb.ANALYZE,
                            Verb.PLAN,
                            Verb.MIGRATE,
                            Verb.STATUS,
                            Verb.ROLLBACK,
                            Verb.FORGET)),
            new Section("The steps of migrate, one at a time", List.of(Verb.RUN, Verb.CUTOVER, Verb.CLEANUP)),
            new Section(
                    "Steering and repair",
                    List.of(
                            Verb.PAUSE,
                            Verb.RESUME,
                            Verb.THROTTLE,
                            Verb.VERIFY,
                            Verb.ABORT,
                            Verb.RESOLVE,
                            Verb.RECOVER)),
            new Section("Without the proxy", List.of(Verb.INIT, Verb.REWRITE)),
            new Section("Tools", List.of(Verb.LOCATE, Verb.SLOT, Verb.DEMO, Verb.COMPLETION)));

    private record Section(String title, List<Verb> verbs) {}

    private Help() {}

    static String overview() {
        Text page = new Text()
                .line("retag splits an oversized Redis Cluster hash tag with no downtime.")
                .heading("Usage: retag COMMAND [PLAN] [OPTIONS]")
                .line("       retag --version")
                .heading("A split")
                .line("  export RETAG_URL=redis://10.0.0.1:6379")
                .line("  retag proxy --listen 6380 &          # once; point the application at it")
                .line("  retag analyze --suggest plan.yaml    # add --relax if it reports blockers")
                .line("  retag plan plan.yaml                 # the dry run")
                .line("  retag migrate plan.yaml              # copies, switches, deletes the old keys")
                .line("  retag forget plan.yaml               # ends the way back; the proxy goes on");
        SECTIONS.forEach(section -> {
            page.heading(section.title());
            section.verbs().forEach(verb -> page.paragraph(lead(verb.synopsis(), COMMAND_COLUMN), verb.summary));
        });
        return page.heading("Exit codes")
                .line("  0 done   1 failed   2 bad usage or plan   3 refused by a safety check")
                .line("  4 differences, conflicts or skew found   75 unfinished: run it again")
                .gap()
                .line("For a command's options and examples: retag COMMAND --help")
                .line("For the whole procedure, with an example: runbooks/split.md")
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
