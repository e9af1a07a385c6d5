package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.storednames.DanglingNames;
import dev.retag.engine.storednames.LiveKeys;
import dev.retag.engine.storednames.OtherKeys;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.Rewrite;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.switchover.ClusterGate;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.RollCall;
import dev.retag.engine.switchover.Writers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The rewrite of stored names as a part of a job: when one is due, who may be writing meanwhile, and its mark in the
 * job's state. The mark is stored before the first value changes, and cleared once the replicas have the last.
 */
public final class Rewriting implements AutoCloseable {
    private static final String UNFINISHED =
            " The stored names are not all rewritten: keep the writers stopped, and run the same command again.";

    private final JobControl control;
    private final ClusterPair clusters;
    private final Throttle throttle;
    private final CommandTotals totals;
    private final Progress progress;
    private final Clock clock;
    private Plan plan;
    private SearchScope where;
    private @Nullable Rewrite rewrite;

    /** The silent clients at the gate, for whom the operator vouches. */
    private Set<String> silent = Set.of();

    public Rewriting(JobControl control, ClusterPair clusters, Plan plan, SearchScope where, CommandContext context) {
        this.control = control;
        this.clusters = clusters;
        this.plan = plan;
        this.where = where;
        this.throttle = context.throttle();
        this.totals = context.totals();
        this.progress = context.progress();
        this.clock = context.clock();
    }

    /** Switches to the plan and options of a command that requests a cutover, with a new search if they differ. */
    public void as(Plan otherPlan, SearchScope otherWhere) {
        if (!otherPlan.equals(plan) || otherWhere != where) {
            close();
        }
        plan = otherPlan;
        where = otherWhere;
    }

    /** Refuses, before any work, a cutover that is to rewrite and could not. */
    public void requireWay(HoldOptions holding, int waves) {
        Rewrite.requireOneWave(plan, waves);
        if (plan.rewrites() && !holding.vouched()) {
            throw RetagException.refused(
                    "The plan says \"stored-names: rewrite\", and applications at the gate go on"
                            + " storing old names. Cut over with hook commands or --writers-stopped. Or take that line out,"
                            + " cut over through the gate, and run retag rewrite when the application changes to the new names.");
        }
    }

    /** Whether a switch that leaves these slots switched rewrites the stored names. */
    public boolean isDue(Direction direction, SlotSet switched, HoldOptions holding) {
        return direction == Direction.CUTOVER
                ? plan.rewrites()
                : switched.isEmpty()
                        && holding.vouched()
                        && (plan.rewrites() || control.known().has(Field.REWRITTEN));
    }

    /** Before a rollback of these slots restores anything: refuses if new names would be left in values. */
    public void beforeRollback(SlotSet slots, HoldOptions holding) {
        if (isDue(Direction.ROLLBACK, control.known().switched().minus(slots), holding)) {
            refuseDanglingElsewhere(slots, "Nothing was rolled back");
            refuseIfUnfit(prepare(Live.OLD), holding);
        } else {
            refuseDangling(slots, "Nothing was rolled back");
        }
    }

    /** Refuses while the live values hold new names of these slots. */
    public void refuseDangling(SlotSet slots, String nothingWasDone) {
        refuse(DanglingNames.find(plan, liveKeys(), slots, throttle, progress), nothingWasDone);
        refuseDanglingElsewhere(slots, nothingWasDone);
    }

    private void refuseDanglingElsewhere(SlotSet slots, String nothingWasDone) {
        if (samplesOtherKeys() && !slots.isEmpty() && !plan.accepts(FindingCode.DANGLING_NAME)) {
            OtherKeys others = OtherKeys.listed(clusters, plan.mapping(), throttle);
            refuse(DanglingNames.findElsewhere(plan, others, slots, throttle, progress), nothingWasDone);
        }
    }

    /** Before a rewrite that comes after the cutover: refuses if it would leave old names outside the source tags. */
    private void refuseOldNamesElsewhere() {
        if (samplesOtherKeys()) {
            Plan strict = new Plan(plan.job(), plan.mapping(), Set.of(), true);
            ReferenceSearch.Result found = OtherKeys.listed(clusters, plan.mapping(), throttle)
                    .searchOldNames(strict, throttle, progress)
                    .found();
            if (found.count() > 0) {
                totals.found(Finding.storedReference(strict, found.count(), found.examples()));
                throw RetagException.refused("Nothing was changed, because keys outside the source tags hold old names."
                        + " Pass --references all to rewrite them too, or --references source-tags to leave them.");
            }
        }
    }

    private boolean samplesOtherKeys() {
        return where == SearchScope.SAMPLE && !control.known().has(Field.REWRITTEN_EVERYWHERE);
    }

    /** Finds the holders, or brings them up to date. It may run on another thread while the caller waits. */
    public Rewrite prepare(Live names) {
        Rewrite open = open(names);
        open.prepare(throttle);
        return open;
    }

    /** Whether there is a feed of changed keys, which {@link #prepare} should drain from time to time. */
    boolean isFollowing() {
        return rewrite != null && rewrite.isFollowing();
    }

    /** Refuses a rewrite that could not succeed. */
    public Rewrite refuseIfUnfit(Rewrite prepared, HoldOptions holding) {
        refuse(prepared.finding(), "Nothing was changed");
        if (prepared.isToNew() && !control.known().switched().isEmpty()) {
            refuseOldNamesElsewhere();
        }
        // As for any hold, a fifth is left for what the estimate leaves out.
        prepared.requireFeasible((holding.maxHoldMs() * 4 + 4) / 5);
        return prepared;
    }

    /** Adds the mark to the change after which the values are rewritten. */
    public Change begin(Change change, Direction direction) {
        if (where == SearchScope.ALL) {
            change.set(Field.REWRITTEN_EVERYWHERE, 1);
        }
        return Transitions.beginRewrite(change, direction);
    }

    /** For a switch that finds its names live already: completes the rewrite that a killed command left. */
    public void finish(JobState state, HoldOptions holding, Direction direction) {
        if (!state.isRewriting()) {
            if (direction == Direction.CUTOVER && plan.rewrites() && !state.has(Field.REWRITTEN)) {
                totals.note("The stored names were not rewritten at the cutover. retag rewrite does that.");
            }
            return;
        }
        boolean held = holding.writersStopped() || state.unfinishedHooks() != null;
        if (!held || state.switched().isEmpty() != (direction == Direction.ROLLBACK)) {
            throw Transitions.unfinishedRewrite(state);
        }
        requireNoClients();
        complete();
    }

    /** Wraps these writers so that they stay held until the rewrite is complete. */
    public Writers within(Writers writers) {
        return (prepare, work) -> writers.holdFor(prepare, () -> {
            // The hold command may be what stops the gate's clients.
            requireNoClients();
            work.run();
            complete();
        });
    }

    /** Refuses if a client answers at the gate. */
    public void requireNoClients() {
        RollCall rollCall = new RollCall(new ClusterGate(control.store(), control.held()), clock);
        silent = rollCall.excusingSilent().excused().keySet();
        refuseLiveClients();
    }

    private void refuseLiveClients() {
        Set<String> live = new TreeSet<>(control.store().clients().keySet());
        live.removeAll(silent);
        if (!live.isEmpty()) {
            throw RetagException.refused("Stored names cannot be rewritten while " + String.join(", ", live)
                    + (live.size() == 1 ? " is" : " are") + " live at the gate, serving an application on old names."
                    + " Stop every proxy and client first, or in --hold-cmd, and run again.");
        }
    }

    /** The last search for stored names, with the writers held and nothing changed yet. */
    public void confirm(Runnable inTime) {
        prepared().confirm(unpaced(inTime));
        refuse(prepared().finding(), "Nothing was changed");
        refuseLiveClients();
    }

    public void requireQuiet() {
        prepared().requireQuiet(unpaced(() -> {}));
    }

    /** Makes the values hold the live names, and clears the mark. */
    private void complete() {
        try {
            Live names = control.state().switched().isEmpty() ? Live.OLD : Live.NEW;
            List<Finding> stopped = new ArrayList<>();
            Rewrite.Result result = open(names).apply(control.held(), unpaced(() -> {}), stopped::add);
            totals.rewritten.addAndGet(result.names());
            refuse(stopped.stream().findFirst(), "Some values were left");
            String detail = Words.count(result.names(), "name") + " in " + Words.count(result.keys(), "key");
            control.mark(SwitchMark.of(
                    control.update(Transitions.finishRewrite().logging(control.entry("rewrite", detail)))));
            control.held().awaitReplicas();
        } catch (RetagException e) {
            throw new RetagException(e.exit(), e.getMessage() + UNFINISHED, null, e);
        } finally {
            close();
        }
    }

    private void refuse(Optional<Finding> finding, String outcome) {
        finding.ifPresent(totals::found);
        if (finding.isPresent() && finding.get().stops()) {
            throw RetagException.refused(
                    outcome + ", because of " + finding.get().code() + ".");
        }
    }

    private Rewrite open(Live names) {
        Rewrite open = rewrite != null ? rewrite : new Rewrite(plan, liveKeys(), names, progress);
        rewrite = open;
        return open;
    }

    private Rewrite prepared() {
        return Objects.requireNonNull(rewrite, "the holders have not been searched for");
    }

    private LiveKeys liveKeys() {
        JobState state = control.known();
        return LiveKeys.of(
                clusters,
                plan.mapping(),
                state.has(Field.REWRITTEN_EVERYWHERE) ? SearchScope.ALL : where,
                state.switched());
    }

    private Pacer unpaced(Runnable inTime) {
        return throttle.unlimited(() -> {
            clusters.source().stop().check();
            inTime.run();
        });
    }

    /** Ends the search that is under way. Another can begin. */
    @Override
    public void close() {
        if (rewrite != null) {
            rewrite.close();
            rewrite = null;
        }
    }
}
