package dev.retag.cli.command;

import dev.retag.cli.text.FindingsText;
import dev.retag.cli.text.JobText;
import dev.retag.cli.text.StatusText;
import dev.retag.cli.text.Text;
import dev.retag.cli.text.VerifyText;
import dev.retag.engine.Report;
import dev.retag.engine.catalogue.CatalogueReport;
import dev.retag.engine.command.StatusReport;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Findings;
import dev.retag.engine.reconcile.VerifyReport;
import dev.retag.engine.survey.PlanReport;
import java.util.List;

/** What to show of a report that came with a failure. */
public final class Renderings {
    private Renderings() {}

    public static String text(Report details) {
        if (details instanceof JobReport job) {
            return JobText.of(job);
        }
        if (details instanceof StatusReport status) {
            return StatusText.of(status);
        }
        if (details instanceof Steering.JobList list) {
            return StatusText.list(
                    list.jobs(), new CatalogueReport(list.proxies(), list.catalogue()), list.failedOperations());
        }
        if (details instanceof VerifyReport verified) {
            return VerifyText.of(verified);
        }
        Text page = new Text();
        FindingsText.append(page, findings(details));
        return page.toString();
    }

    public static List<String> stoppingCodes(Report report) {
        return findings(report).stream()
                .filter(Finding::stops)
                .map(Finding::code)
                .distinct()
                .toList();
    }

    private static List<Finding> findings(Report report) {
        if (report instanceof Findings refusal) {
            return refusal.findings();
        }
        if (report instanceof JobReport job) {
            return job.findings();
        }
        return report instanceof PlanReport plan ? plan.findings() : List.of();
    }
}
