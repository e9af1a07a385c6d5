package dev.retag.cli.text;

import dev.retag.engine.copy.Conflict;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.state.Phase;
import java.util.List;

/** What a command did to a job. */
public final class JobText {
    /** How many keys a list shows on a terminal. */
    static final int LISTED = 50;

    private JobText() {}

    public static String of(JobReport report) {
        Text page = new Text()
                .paragraph(state(report.job(), report.phase(), report.wave(), report.waves()) + ": "
                        + meaning(report.phase()) + ".");
        Table counts = Table.fields();
        keys(counts, "Copied", report.copied());
        keys(counts, "Verified", report.verified());
        keys(counts, "Resolved", report.resolved());
        if (report.holdMs() > 0 || report.clients() > 0) {
            counts.row(
                    "Hold",
                    Units.duration(report.holdMs())
                            + (report.clients() > 0
                                    ? ", with " + Units.count(report.clients(), "client") + " at the gate"
                                    : ""));
        }
        keys(counts, "Deleted", report.deleted());
        page.table(counts);
        if (!report.findings().isEmpty()) {
            FindingsText.append(page, report.findings());
        }
        if (report.conflicts() > 0) {
            conflicts(page, report.conflicts(), report.conflictKeys());
        }
        report.notes().forEach(note -> page.gap().paragraph(note));
        return page.toString();
    }

    /** Such as "Job tenant-42, wave 2 of 4, is synced". */
    static String state(String job, Phase phase, int wave, int waves) {
        boolean inWave = waves > 1 && phase != Phase.DONE;
        return "Job " + job + (inWave ? ", wave " + wave + " of " + waves + "," : "") + " is " + phase;
    }

    static String meaning(Phase phase) {
        return switch (phase) {
            case NEW -> "its copy has not begun";
            case COPYING -> "the old names are live";
            case COPIED -> "the copies are not verified yet, and the old names are live";
            case SYNCED -> "the copies are verified, and the old names are live";
            case SWITCHED -> "the new names are live";
            case DONE -> "the new names are live, and the old keys are gone";
        };
    }

    static void more(Text page, long all, int listed) {
        if (all > listed) {
            page.line("  and " + Units.count(all - listed) + " more; --json lists up to 1,000");
        }
    }

    private static void keys(Table counts, String label, long keys) {
        if (keys > 0) {
            counts.row(label, Units.count(keys, "key"));
        }
    }

    private static void conflicts(Text page, long count, List<Conflict> conflicts) {
        Table table = new Table("", "Type", ">Size", "Expires", "Name");
        List<Conflict> listed = conflicts.stream().limit(LISTED).toList();
        for (Conflict conflict : listed) {
            side(table, "old", conflict.oldKey());
            side(table, "new", conflict.newKey());
        }
        page.heading(Units.count(count, "conflict") + ", with both names left as they are")
                .table(table);
        more(page, count, listed.size());
    }

    private static void side(Table table, String label, Conflict.Side side) {
        if (side.type().equals("none")) {
            table.row(label, "absent", "", "", side.name());
        } else {
            table.row(
                    label,
                    side.type(),
                    Units.size(side.bytes()),
                    side.deadline() > 0 ? Units.time(side.deadline()) : "never",
                    side.name());
        }
    }
}
