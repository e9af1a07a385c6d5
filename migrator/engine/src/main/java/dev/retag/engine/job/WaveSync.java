package dev.retag.engine.job;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Workers;
import dev.retag.engine.bigkey.WholeCopy;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.survey.StayingKeys;
import dev.retag.engine.survey.StayingListing;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.RollCall;
import dev.retag.engine.sync.Sync;
import dev.retag.engine.sync.SyncFindings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A locked job's sync in one direction, and what it finds in the way of a switch. */
public final class WaveSync implements AutoCloseable {
    public static final Duration BETWEEN_DRAINS = Duration.ofMillis(10);

    /** Opens a sync of these slots. */
    public interface Factory {
        WaveSync open(SlotSet slots, Direction direction);
    }

    private final Sync sync;
    private final ReferenceCheck referenceCheck;
    private final Rewriting rewriting;
    private final JobControl control;
    private final CommandTotals totals;
    private final Progress progress;
    private final Clock clock;
    private final ClusterGate gate;
    private final RollCall rollCall;
    private ReferenceSearch.Result elsewhere = ReferenceSearch.Result.NONE;
    private boolean searched;
    private volatile StayingListing staying;

    public WaveSync(
            Sync sync, ReferenceCheck referenceCheck, Rewriting rewriting, JobControl control, CommandContext context) {
        this.sync = sync;
        this.referenceCheck = referenceCheck;
        this.rewriting = rewriting;
        this.control = control;
        this.totals = context.totals();
        this.progress = context.progress();
        this.clock = context.clock();
        this.staying = new StayingListing(null, clock.millis());
        this.gate = new ClusterGate(control.store(), control.held());
        this.rollCall = new RollCall(gate, clock);
    }

    public Sync sync() {
        return sync;
    }

    public ClusterGate gate() {
        return gate;
    }

    public RollCall rollCall() {
        return rollCall;
    }

    public Direction direction() {
        return sync.keys().live().isNew() ? Direction.ROLLBACK : Direction.CUTOVER;
    }

    public void announce(String activity) {
        progress.begin(activity, 0, 0);
    }

    /** Reads the gate's clients, so that a dead client's lease has run out by the time of the switch. */
    public void watchGate() {
        rollCall.observe(gate.home().leaseMs());
    }

    /**
     * Looks for stored references in the keys that the sync does not read, if that takes a scan of its own anyway. It is
     * best done before the feed is on.
     */
    public void searchReferencesFirst() {
        if (!sync.isVerified() && !referenceCheck.needsOnlyStayingKeys()) {
            elsewhere = referenceCheck.run(null, progress);
            searched = true;
        }
    }

    /**
     * Searches for stored references after the pass, by the plan and options of a command that requests a cutover. It
     * scans again for the keys that stay.
     */
    public void searchReferences(Plan plan, SearchScope where) {
        rewriting.as(plan, where);
        searchKeepingUp(() -> {
            List<Key> keys = new StayingKeys(referenceCheck.clusters(), plan, referenceCheck.pacer()).list();
            ReferenceSearch.Result found = referenceCheck.as(plan, where).run(keys, new Progress());
            staying = new StayingListing(keys, clock.millis());
            return found;
        });
    }

    /** The keys of the source tags that do not move, or null if they have to be scanned for again. */
    @Nullable
    public List<Key> stayingKeys() {
        return staying.unlessStale(clock.millis(), totals.areWritersStopped());
    }

    private void searchKeepingUp(Supplier<ReferenceSearch.Result> search) {
        elsewhere = keepingUp(search);
        searched = true;
    }

    /** Searches the keys that have changed for names to rewrite, so that few are left for the switch. */
    public void followHolders() {
        if (rewriting.isFollowing()) {
            keepingUp(() -> rewriting.prepare(Live.NEW));
        }
    }

    /** Runs slow work on another thread, without falling behind the changes. */
    <T> T keepingUp(Supplier<T> work) {
        try (Workers searcher = new Workers()) {
            CompletableFuture<T> found = searcher.supply(work);
            while (!found.isDone()) {
                sync.catchUp();
                clock.sleep(BETWEEN_DRAINS);
            }
            searcher.await();
            return found.join();
        }
    }

    /** Compares every key, and reports what stands in the way of a switch. */
    public void verify() {
        watchGate();
        sync.finish();
        totals.verified.addAndGet(sync.verifiedKeys());
        JobState state = control.state();
        if (!state.has(Field.COPIED_AT)) {
            control.update(new Change().set(Field.COPIED_AT, state.now()));
        }
        staying = new StayingListing(sync.findings().otherKeys(), staying.listedAtMs());
        if (direction() == Direction.CUTOVER && !searched) {
            searchKeepingUp(() -> referenceCheck.run(staying.keys(), progress));
            announce("following");
        }
        if (direction() == Direction.CUTOVER && referenceCheck.plan().rewrites()) {
            keepingUp(() -> rewriting.prepare(Live.NEW)).finding().ifPresent(totals::found);
            progress.begin("following", 0, 0);
        }
        report(referenceCheck.plan());
        SyncFindings findings = sync.findings();
        if (findings.opaque() > 0) {
            totals.note(findings.opaque() + " keys are of a type that retag does not know. They were moved and"
                    + " compared as the server serializes them.");
        }
        findings.unsettledBig().stream()
                .map(WholeCopy::pair)
                .limit(10)
                .forEach(pair -> totals.note("The big key " + sync.keys().live().name(pair)
                        + " keeps changing, so only a switch brings its copy up to date."));
        markSyncedIfClean();
    }

    public void markSyncedIfClean() {
        if (direction() == Direction.CUTOVER
                && sync.findings().conflicts().count() == 0
                && control.state().phase() == Phase.COPIED) {
            control.advance(Transitions.Event.VERIFY);
        }
    }

    /** Returns whether the plan's stored references stop a switch. */
    private boolean report(Plan plan) {
        SyncFindings findings = sync.findings();
        Conflicts conflicts = Conflicts.describe(sync.keys().live(), findings.conflicts());
        totals.conflicts(conflicts);
        control.held().update(new Change().set(Field.CONFLICTS, conflicts.count()));
        if (references(plan) == 0) {
            return false;
        }
        List<Case> examples = new ArrayList<>();
        findings.referenceExamples()
                .forEach((holder, name) -> examples.add(Case.reference(plan.mapping(), holder, name)));
        examples.addAll(elsewhere.examples());
        totals.found(Finding.storedReference(plan, references(plan), examples));
        return true;
    }

    private long references(Plan plan) {
        return (plan.refusesStoredNames() ? sync.findings().references() : 0) + elsewhere.count();
    }

    /** @param plan whose {@code accept} applies */
    public void refuseIfUnfit(Plan plan) {
        if (sync.findings().conflicts().count() == 0 && references(plan) == 0) {
            return;
        }
        if (report(plan) && !totals.hasConflicts()) {
            throw RetagException.refused("Nothing was switched, because of stored-reference.");
        }
        throw new RetagException(
                Exit.DIFFERENCES,
                "Nothing was switched, because of conflicts: keys that were also written under their "
                        + (direction() == Direction.CUTOVER ? "new" : "old")
                        + " names. Settle them with retag resolve.",
                null,
                null);
    }

    @Override
    public void close() {
        rewriting.close();
        sync.close();
    }
}
