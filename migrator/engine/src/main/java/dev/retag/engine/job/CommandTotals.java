package dev.retag.engine.job;

import dev.retag.engine.Clock;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.reconcile.Outcome;
import dev.retag.engine.state.JobState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** What a command has done so far, for its report. */
public final class CommandTotals {
    public final AtomicLong copied = new AtomicLong();
    public final AtomicLong verified = new AtomicLong();
    public final AtomicLong deleted = new AtomicLong();
    public final AtomicLong resolved = new AtomicLong();
    public final AtomicLong rewritten = new AtomicLong();

    private final Map<String, Finding> findings = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private Conflicts conflicts = Conflicts.NONE;
    private long holdMs;
    private int clients;

    private final Clock clock;
    private final long began;
    private boolean stopped;

    public CommandTotals(Clock clock) {
        this.clock = clock;
        this.began = clock.millis();
    }

    /** Writers that were stopped for this command wait from its start, not only while it holds. */
    public void writersAreStopped() {
        stopped = true;
    }

    /** A finding that stopped the job earlier in this command has passed, since the switch was made. */
    public void switched(long hold, int heldClients) {
        findings.values().removeIf(Finding::stops);
        holdMs = Math.max(holdMs, stopped ? clock.millis() - began : hold);
        clients = Math.max(clients, heldClients);
    }

    void found(Finding finding) {
        findings.put(finding.code() + finding.message(), finding);
    }

    public List<Finding> findings() {
        return List.copyOf(findings.values());
    }

    public void note(String sentence) {
        notes.add(sentence);
    }

    public void conflicts(Conflicts current) {
        conflicts = current;
    }

    boolean areWritersStopped() {
        return stopped;
    }

    public boolean hasConflicts() {
        return conflicts.count() > 0;
    }

    /** Takes over what the following runner did on this command's behalf. */
    public void add(JobReport report) {
        switched(report.holdMs(), report.clients());
        verified.set(report.verified());
        rewritten.set(report.rewritten());
        conflicts(new Conflicts(report.conflicts(), report.conflictKeys()));
        report.findings().forEach(this::found);
        notes.addAll(report.notes());
    }

    /** Drops what described a moment that has passed. */
    public void forgetFindings() {
        findings.clear();
        conflicts = Conflicts.NONE;
    }

    /** Counts the keys that are copied or deleted. */
    public void count(Outcome outcome) {
        if (outcome.result() == Outcome.Result.WRITTEN) {
            copied.incrementAndGet();
        }
    }

    public JobReport report(JobState state) {
        return new JobReport(
                state.job(),
                state.phase(),
                state.stage(),
                state.isForgotten(),
                state.waveNumber(),
                state.waves(),
                copied.get(),
                verified.get(),
                deleted.get(),
                resolved.get(),
                rewritten.get(),
                holdMs,
                clients,
                conflicts.count(),
                conflicts.listed(),
                findings(),
                List.copyOf(notes));
    }
}
