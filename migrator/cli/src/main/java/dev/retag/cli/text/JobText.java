package dev.retag.cli.text;

import dev.retag.engine.job.JobReport;
import dev.retag.engine.reconcile.Conflict;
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
                        + liveNames(report.phase(), report.wave(), report.waves()) + ".");
        Table counts = Table.fields();
        keys(counts, "Copied", report.copied());
        keys(counts, "Verified", report.verified());
        keys(counts, "Resolved", report.resolved());
        if (report.rewritten() > 0) {
            counts.row("Rewritten", Units.count(report.rewritten(), "stored name"));
        }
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

    /** The report's sentences alone. */
    public static String notes(JobReport report) {
        Text page = new Text();
        report.notes().forEach(page::paragraph);
        return page.toString();
    }

    /** Such as "Job tenant-42, wave 2 of 4, is synced". */
    static String state(String job, Phase phase, int wave, int waves) {
        return "Job " + job + (inWave(phase, waves) ? ", wave " + wave + " of " + waves + "," : "") + " is " + phase;
    }

    /** Which names the application must use. */
    static String liveNames(Phase phase, int wave, int waves) {
        if (!inWave(phase, waves)) {
            return phase == Phase.SWITCHED || phase == Phase.DONE ? "the new names are live" : "the old names are live";
        }
        int switched = phase == Phase.SWITCHED ? wave : wave - 1;
        return switched == 0
                ? "the old names are live"
                : "the new names are live in " + switched + " of " + Units.count(waves, "wave");
    }

    private static boolean inWave(Phase phase, int waves) {
        return waves > 1 && phase != Phase.DONE;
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
