package dev.retag.cli.text;

import dev.retag.client.names.Slots;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.Progress;
import dev.retag.engine.catalogue.CatalogueReport;
import dev.retag.engine.command.StatusReport;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.state.HistoryEntry;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.JournalStatus;
import dev.retag.redis.split.FailedOperation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Where one job stands, or all of them. */
public final class StatusText {
    private static final int EVENTS = 20;
    private static final int CLIENTS = 8;

    private StatusText() {}

    /** Such as "Job tenant-42 is synced (following)". */
    public static String headline(StatusReport status) {
        return JobText.state(status.job(), status.phase(), status.wave(), status.waves())
                + (status.forgotten()
                        ? " (forgotten)"
                        : status.paused()
                                ? " (paused)"
                                : status.following()
                                        ? " (following)"
                                        : status.stage() == Stage.ROLLED_BACK ? " (rolled back)" : "");
    }

    public static String of(StatusReport status) {
        if (status.stage() == Stage.DAMAGED) {
            return new Text()
                    .paragraph("Job " + status.job() + " is damaged: " + status.damage()
                            + ". Nothing will be switched or deleted until it is recovered.")
                    .toString();
        }
        if (status.epoch() == 0) {
            Text page = new Text()
                    .paragraph(headline(status) + ": it has not been started on this cluster, or has been forgotten.");
            FindingsText.append(page, status.findings());
            FailuresText.append(page, status.failedOperations());
            return page.toString();
        }
        Text page = new Text()
                .paragraph(headline(status) + ": " + JobText.liveNames(status.phase(), status.wave(), status.waves())
                        + ".")
                .table(facts(status));
        if (!status.lateNames().isEmpty()) {
            page.heading("Keys that have appeared under old names since the cleanup");
            status.lateNames().stream().limit(JobText.LISTED).forEach(name -> page.line("  " + name));
            JobText.more(page, status.lateNames().size(), JobText.LISTED);
        }
        if (!status.runners().isEmpty()) {
            Table runners = new Table("", "", "", "");
            status.runners()
                    .forEach(runner ->
                            runners.row(runner.name(), runner.who(), runner.command(), doing(runner.progress())));
            page.heading("Runners").table(runners);
        }
        List<HistoryEntry> events = status.history();
        if (!events.isEmpty()) {
            Table history = new Table("", "", "", "");
            events.subList(Math.max(0, events.size() - EVENTS), events.size())
                    .forEach(event -> history.row(
                            Units.time(Instant.parse(event.at()).toEpochMilli()),
                            event.who(),
                            event.what(),
                            event.detail()));
            page.heading(events.size() > EVENTS ? "History (the last " + EVENTS + "; --json has more)" : "History")
                    .table(history);
        }
        FindingsText.append(page, status.findings());
        FailuresText.append(page, status.failedOperations());
        if (status.forgotten()) {
            page.gap().paragraph("The proxies go on serving the old names, until retag forget --rules.");
        } else if (status.stage() == Stage.DONE && !status.clients().stream().allMatch(ProxyName::followsCatalogue)) {
            page.gap()
                    .paragraph(
                            "Only the gate is left, and it can stay. retag forget removes it, and the way back. Proxies go on serving; applications with the client library must leave the gate first.");
        }
        return page.toString();
    }

    public static String list(List<StatusReport> jobs, CatalogueReport served, List<FailedOperation> failed) {
        Text page = new Text();
        if (jobs.isEmpty()) {
            page.line("This cluster has no " + (served.jobs().isEmpty() ? "" : "open ")
                    + "jobs. To see whether it needs one, run: retag analyze");
        } else {
            page.table(jobs(jobs)).gap().line("For one job's details and next command, run: retag status PLAN");
        }
        if (!served.proxies().isEmpty()) {
            page.heading("Proxies");
            served.proxies().forEach(proxy -> page.line("  " + proxy));
        }
        if (served.jobs().stream().anyMatch(job -> !served.proxies().isEmpty() || job.switchedSlots() > 0)) {
            Table catalogue = new Table("Job", "Status", ">Switched slots", "Old name last seen");
            served.jobs()
                    .forEach(job -> catalogue.row(
                            job.job(),
                            job.status(),
                            Units.count(job.switchedSlots()),
                            job.lastUsed() == 0 ? "never" : Units.time(job.lastUsed())));
            page.heading("The catalogue, in the order in which proxies apply it")
                    .table(catalogue);
        }
        FailuresText.append(page, failed);
        return page.toString();
    }

    private static Table jobs(List<StatusReport> jobs) {
        Table table = new Table("Job", "Phase", ">Wave", ">Copied", ">Conflicts", ">Clients", "Runners");
        for (StatusReport job : jobs) {
            table.row(
                    job.job(),
                    (job.stage() == Stage.DAMAGED ? job.stage() : job.phase()) + (job.paused() ? " (paused)" : ""),
                    job.wave() + "/" + job.waves(),
                    Units.count(job.copied()),
                    Units.count(job.conflicts()),
                    job.clients().size(),
                    String.join(
                            ", ",
                            job.runners().stream().map(StatusReport.Runner::who).toList()));
        }
        return table;
    }

    private static Table facts(StatusReport status) {
        Table facts = Table.fields();
        if (status.phase() != Phase.NEW && status.phase() != Phase.DONE) {
            facts.row(
                    "Copied",
                    status.phase() == Phase.COPYING
                            ? share(status.copied(), status.keys())
                            : Units.count(status.copied(), "key"));
        }
        if (status.following() || status.backlog() > 0) {
            facts.row("Backlog", Units.count(status.backlog(), "key") + ", lag " + Units.duration(status.lagMs()));
        }
        if (status.conflicts() > 0) {
            facts.row("Conflicts", Units.count(status.conflicts()));
        }
        if (status.switchedSlots() > 0) {
            facts.row("Switched", Units.count(status.switchedSlots()) + " of " + Units.count(Slots.COUNT, "slot"));
        }
        if (!status.target().isEmpty()) {
            facts.row("Target", status.target());
        }
        JournalStatus journal = status.journal();
        if (journal != null) {
            facts.row("Across tags", Units.count(journal.split(), "operation") + " split");
            facts.row(
                    "Journal",
                    journal.open() == 0
                            ? "nothing open"
                            : Units.count(journal.open()) + " open, the oldest for "
                                    + Units.duration(journal.oldestOpenMs()));
            if (journal.failed() > 0) {
                facts.row(
                        "Not landed",
                        Units.count(journal.failed(), "part") + ", kept in " + JournalKeys.FAILED + ": "
                                + String.join("; ", journal.failures()));
            }
        }
        if (status.limits() != null) {
            facts.row("Throttle", pace(status.limits()));
        }
        if (status.stage().isRewriting()) {
            facts.row("Values", "the rewrite of stored names is unfinished");
        }
        if (!status.unfinishedHooks().isEmpty()) {
            facts.row("Hooks", "a " + status.unfinishedHooks() + " is unfinished");
        }
        if (status.forgotten()) {
            return facts;
        }
        List<String> clients = status.clients();
        String ids =
                String.join(", ", clients.stream().limit(CLIENTS).toList()) + (clients.size() > CLIENTS ? ", ..." : "");
        return facts.row("Clients", clients.isEmpty() ? "none at the gate" : clients.size() + " at the gate: " + ids);
    }

    private static String doing(Progress.Snapshot now) {
        return now.activity()
                + (now.done() > 0 ? " " + share(now.done(), now.total()) : "")
                + (now.limit().isEmpty() ? "" : ", " + Units.limit(now.limit()));
    }

    private static String share(long done, long total) {
        return total < done || total == 0
                ? Units.count(done, "key")
                : Units.count(done) + " of " + Units.count(total, "key") + " (" + Units.percent((double) done / total)
                        + ")";
    }

    private static String pace(Limits limits) {
        List<String> rates = new ArrayList<>();
        if (limits.keysPerSecond() > 0) {
            rates.add(Units.count(limits.keysPerSecond()) + " keys/s");
        }
        if (limits.bytesPerSecond() > 0) {
            rates.add(Units.size(limits.bytesPerSecond()) + "/s");
        }
        return limits.fullSpeed() ? "full speed" : rates.isEmpty() ? "automatic" : String.join(" and ", rates);
    }
}
