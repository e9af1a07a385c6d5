package dev.retag.engine.plan;

import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import java.util.List;
import java.util.stream.Collectors;

/** The findings of a check, as the report of a refusal. */
public record Findings(List<Finding> findings) implements Report {
    public Findings {
        findings = List.copyOf(findings);
    }

    @Override
    public Exit exit() {
        return findings.stream().anyMatch(Finding::stops) ? Exit.REFUSED : Exit.DONE;
    }

    /** The codes that stop the job, for a one-line message: "collision, target-exists". */
    public String stoppingCodes() {
        return findings.stream()
                .filter(Finding::stops)
                .map(Finding::code)
                .distinct()
                .collect(Collectors.joining(", "));
    }
}
