package dev.retag.engine.command;

import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.Clock;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.catalogue.FinishedJob;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.LateNames;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.RollCall;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * {@code forget}: removes the gate and the state of a job that is done or aborted, and with them the way back. Proxies go on
 * serving its rules from the catalogue.
 */
record ForgetCommand(
        JobControl control,
        Namespace oldNames,
        OtherJobs otherJobs,
        CommandTotals totals,
        Progress progress,
        Clock clock) {
    /** How long no proxy must have seen an old name before the rules are taken out. */
    private static final Duration UNUSED_FOR = Duration.ofMinutes(1);

    void run(Job.Rules rules) {
        JobStore store = control.store();
        if (!exists(control.state())) {
            totals.note("The job has no gate.");
        } else {
            control.acquireEvenIfForgotten(Runner.MAIN);
            JobState state = control.state();
            if (exists(state)) {
                forget(state, rules);
            }
        }
        ApplicationChecks.forgetFindings(store.cluster(), store.job());
        store.unregister();
    }

    private boolean exists(JobState state) {
        Transitions.require(state, Transitions.Event.FORGET);
        CatalogueEntry entry = control.catalogue().get();
        return state.hasGate()
                || (entry != null && entry.isOpen())
                || !control.store().history().isEmpty();
    }

    /** The catalogue is changed first, so that a killed command leaves a gate that the next one removes. */
    private void forget(JobState state, Job.Rules rules) {
        JobStore store = control.store();
        JobEntry entry = control.catalogue();
        if (state.stage() == Stage.DONE && !state.isForgotten()) {
            refuseIfStillNeeded(state.job());
        }
        if (rules == Job.Rules.REMOVE && state.stage() == Stage.DONE) {
            refuseIfRulesAreNeeded(state);
        }
        awaitNoClients(state.clientLeaseMs());
        if (FinishedJob.hasNote(oldNames.other().cluster(), state.job())) {
            entry.noteProxy();
        }
        boolean served = rules == Job.Rules.KEEP && (state.isForgotten() || entry.forget(control.held(), state));
        if (rules == Job.Rules.REMOVE) {
            entry.remove(control.held());
        }
        control.removeMarks();
        store.unmark(oldNames.other().cluster(), store.read().text(Field.ID));
        if (!new GateStore(store).forget(control.held())) {
            throw inUse(clientsOfTheGate(store.clients()).keySet());
        }
        totals.note("The gate and the job's state are gone.");
        if (served) {
            totals.note(
                    "The proxies go on serving the old names. Once no application uses those, run retag forget --rules.");
        }
        if (served && state.relaxations().hasIndependent()) {
            totals.note(
                    "The application uses keys of several tags at once, so it needs the proxy until that code changes.");
        }
    }

    private void refuseIfRulesAreNeeded(JobState state) {
        Catalogue catalogue = control.catalogue().catalogue();
        List<CatalogueEntry> earlier = new Chain(catalogue).before(state.job(), oldNames.mapping());
        if (!earlier.isEmpty()) {
            throw RetagException.refused(
                    "Job " + state.job() + " has moved the new names of job "
                            + earlier.get(0).job()
                            + ", whose rules would then lead to names that are gone. Run retag forget --rules for that job first.");
        }
        long unusedMs = control.store().cluster().timeAt(control.store().slot()) - catalogue.lastUsed(state.job());
        if (unusedMs < UNUSED_FOR.toMillis()) {
            throw RetagException.refused(
                    "A proxy saw an old name of job " + state.job() + " " + Math.max(0, unusedMs / 1000)
                            + " s ago, and without the rules that application would find its keys gone. Move it to the new names,"
                            + " and run this again once none has been seen for a minute.");
        }
    }

    private void refuseIfStillNeeded(String job) {
        for (OtherJobs.Rival rival : otherJobs.overlapping()) {
            if (!rival.switched()) {
                throw RetagException.refused("overlap: job " + rival.job() + " would take the keys that job " + job
                        + " has moved for copies of its own, and delete them. Abort that job first.");
            }
        }
        progress.begin("looking for old names", 0, 0);
        List<NamePair> late = LateNames.find(oldNames);
        if (!late.isEmpty()) {
            totals.conflicts(Conflicts.describe(oldNames, late, late.size()));
            throw new RetagException(
                    Exit.DIFFERENCES,
                    "Keys have appeared under old names since the cleanup, so something still uses those names. The job"
                            + " was kept. Stop that writer, then run retag resolve and retag cleanup; or go back with retag rollback.",
                    null,
                    null);
        }
    }

    /** An entry that moves is a live client. One that stands still is waited out. */
    private void awaitNoClients(long leaseMs) {
        RollCall rollCall = new RollCall(new ClusterGate(control.store(), control.held()), clock);
        progress.begin("waiting for silent clients to lapse", 0, 0);
        Map<String, String> first = clientsOfTheGate(rollCall.observe(leaseMs));
        for (Map<String, String> entries = first;
                !entries.isEmpty();
                entries = clientsOfTheGate(rollCall.observe(leaseMs))) {
            Map<String, String> live = new TreeMap<>(entries);
            live.entrySet().removeAll(first.entrySet());
            if (!live.isEmpty()) {
                throw inUse(entries.keySet());
            }
            clock.sleep(Duration.ofMillis(100));
        }
    }

    /** All but the proxies that go on by the catalogue. */
    private static Map<String, String> clientsOfTheGate(Map<String, String> registered) {
        Map<String, String> clients = new TreeMap<>(registered);
        clients.keySet().removeIf(ProxyName::followsCatalogue);
        return clients;
    }

    private RetagException inUse(Set<String> clients) {
        return RetagException.refused(
                "The gate of job " + control.store().job() + " is still used by " + String.join(", ", clients)
                        + ". Deploy the application without the gate, or replace each proxy with one of this release. Then forget the job.");
    }
}
