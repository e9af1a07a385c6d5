package dev.retag.cli.text;

import dev.retag.engine.plan.Blocker;
import java.util.List;

/** The operations that tie keys together, as a work list for the application's developers. */
public final class BlockersText {
    private static final String TITLE = "Operations that tie keys together";

    private BlockersText() {}

    static void append(Text text, List<Blocker> blockers) {
        if (!blockers.isEmpty()) {
            text.heading(TITLE);
        }
        for (int i = 0; i < blockers.size(); i++) {
            Blocker blocker = blockers.get(i);
            text.line("  " + (i + 1) + ". " + blocker.operation() + " ties down " + Units.size(blocker.bytes()) + ": "
                            + usage(blocker))
                    .paragraph("     keys:   ", String.join(" ", blocker.keys()));
            if (!blocker.script().isEmpty()) {
                text.line("     script: " + blocker.script());
            }
            text.paragraph("     cure:   ", blocker.cure());
        }
    }

    public static Sheet sheet(List<Blocker> blockers) {
        return Sheet.of(
                TITLE,
                "",
                blockers,
                blocker -> Sheet.Row.of(
                        (blocker.operation() + " " + blocker.script()).strip(),
                        String.join(" ", blocker.keys()),
                        usage(blocker),
                        Units.size(blocker.bytes()),
                        blocker.cure()),
                "Operation",
                "`Keys",
                "Use",
                ">Ties down",
                "Cure");
    }

    private static String usage(Blocker blocker) {
        return (blocker.calls() == 0 ? "not seen on this tag" : Units.count(blocker.calls(), "call"))
                + (blocker.clients().isEmpty() ? "" : " from " + String.join(", ", blocker.clients()));
    }
}
