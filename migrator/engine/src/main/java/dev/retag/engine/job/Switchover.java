package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.Catalogue;
import dev.retag.engine.Clock;
import dev.retag.engine.RetagException;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.catalogue.FinishedJob;
import dev.retag.engine.catalogue.RunningProxies;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.Conflicts;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.switchover.ClusterJournal;
import dev.retag.engine.switchover.ClusterProxies;
import dev.retag.engine.switchover.Copies;
import dev.retag.engine.switchover.Handover;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.HookWriters;
import dev.retag.engine.switchover.JournalFirst;
import dev.retag.engine.switchover.LastCopy;
import dev.retag.engine.switchover.ProxyFence;
import dev.retag.engine.switchover.RollCall;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.engine.switchover.SyncedCopies;
import dev.retag.engine.switchover.Writers;
import java.io.PrintStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@code cutover} and {@code rollback} share: the way of holding writers, the handover, and its loose ends. */
public final class Switchover {
    /**
     * One switch that is asked for.
     *
     * @param plan whose {@code accept} applies
     * @param request the id of the request that this serves, or empty
     */
    public record Order(HoldOptions holding, Plan plan, String who, String request) {}

    private static final Logger LOG = LoggerFactory.getLogger(Switchover.class);

    private final JobControl control;
    private final Requests requests;
    private final Rewriting rewriting;
    private final CommandTotals totals;
    private final Throttle throttle;
    private final Clock clock;
    private final Consumer<SwitchStep> steps;
    private final PrintStream hookOutput;

    public Switchover(
            JobControl control,
            Requests requests,
            Rewriting rewriting,
            CommandContext context,
            Consumer<SwitchStep> steps,
            PrintStream hookOutput) {
        this.control = control;
        this.requests = requests;
        this.rewriting = rewriting;
        this.totals = context.totals();
        this.throttle = context.throttle();
        this.clock = context.clock();
        this.steps = steps;
        this.hookOutput = hookOutput;
    }

    /** Refuses, before any work, a cutover that could not hold the writers, or could not rewrite as its plan says. */
    public void requireWay(JobState state, HoldOptions holding, int waves) {
        rewriting.requireWay(holding, Math.max(waves, state.waves()));
        requireWayToHold(state, holding, waves);
    }

    /** The part of that which applies to a rollback too. */
    public void requireWayToHold(JobState state, HoldOptions holding, int waves) {
        Direction unfinished = state.unfinishedHooks();
        if (holding.hooks() == null && unfinished != null) {
            throw Transitions.unfinishedHooks(unfinished);
        }
        if (holding.hooks() != null && Math.max(waves, state.waves()) > 1) {
            throw RetagException.usage("Hook commands switch every name at once, so they do not work with waves."
                    + " Use the client library, or run the job as one wave.");
        }
        if (!holding.vouched()
                && holding.minClients() == 0
                && control.store().clients().isEmpty()
                && !mayHaveProxies()) {
            throw RollCall.nobodyHolds();
        }
    }

    /** Proxies that follow the catalogue register once the gate is open. */
    private boolean mayHaveProxies() {
        Cluster source = control.store().cluster();
        return control.catalogue().catalogue().isProxied()
                && source.retrying(() -> new RunningProxies(
                                        source, control.store().job())
                                .on(source.topology().owner(control.store().slot())))
                        .map(connections -> !connections.isEmpty())
                        .orElse(true);
    }

    /**
     * Switches the live names of the sync's slots.
     *
     * @param change the transition, which the commit stores
     */
    public void handOver(WaveSync wave, Order order, Change change) {
        JobState state = control.state();
        KeyRange keys = wave.sync().keys();
        new FinishedJob(keys.live().clusters(), state.job(), order.plan().mapping())
                .refuseIfServedForGood(new Chain(control.catalogue().catalogue()), wave.direction());
        new PlanRelaxations(control).publish(order.plan());
        Direction direction = wave.direction();
        SlotSet switched = direction == Direction.CUTOVER
                ? state.switched().union(keys.slots())
                : state.switched().minus(keys.slots());
        if (order.holding().hooks() != null) {
            Transitions.beginHooks(change, direction);
        }
        Writers writers = writers(
                order.holding(),
                new HookWriters.Purpose(direction, state.unfinishedHooks(), () -> !hasSwitchedTo(switched)));
        boolean rewrites = rewriting.isDue(direction, switched, order.holding());
        if (rewrites) {
            rewriting.begin(change, direction);
            writers = rewriting.within(writers);
        }
        wave.gate().commitWith(change, order.request());
        LastCopy lastCopy =
                new LastCopy(keys.standby(), keys.slots(), order.plan().accepts(FindingCode.WEAK_TARGET));
        long copiedAt = clock.millis() - state.ageMs(Field.COPIED_AT);
        boolean switchedBefore = direction == Direction.ROLLBACK || state.wasRolledBack();
        Copies copies = new SyncedCopies(
                wave.sync(),
                new SyncedCopies.Durability(lastCopy, copiedAt, switchedBefore),
                control.held(),
                throttle,
                order.holding(),
                new SwitchChecks(wave, order, rewrites ? rewriting : null));
        ClusterJournal journal = new ClusterJournal(keys.live().clusters());
        if (journal.isInUse()) {
            copies = new JournalFirst(copies, journal, clock);
        }
        control.mark(SwitchMark.before(state, switched, change));
        ProxyFence fence = new ProxyFence(
                new ClusterProxies(
                        new RunningProxies(keys.live().cluster(), state.job()),
                        control.catalogue(),
                        control.held(),
                        switched),
                clock,
                Catalogue.LEASE.toMillis());
        wave.announce("switching");
        try {
            Handover.Result result = new Handover(
                            new Handover.Clients(wave.gate(), wave.rollCall(), fence),
                            copies,
                            writers,
                            order.holding(),
                            clock,
                            steps)
                    .run(keys.slots(), switched);
            totals.switched(result.holdMs(), result.clients());
            totals.conflicts(Conflicts.NONE);
            control.catalogue().rest(control.held());
            control.mark(SwitchMark.of(control.state()));
        } catch (RetagException e) {
            unmark();
            throw e;
        } finally {
            wave.sync().endSwitch();
        }
    }

    /** If this fails too, proxies need the gate until the job's next command. */
    private void unmark() {
        try {
            control.catalogue().rest(control.held());
        } catch (RetagException e) {
            LOG.debug("The switch stays marked in the catalogue: {}", e.getMessage());
        }
    }

    /** The names are switched already: completes what a killed command may have left undone. */
    public void finish(JobState seen, HoldOptions holding, Direction direction) {
        new GateStore(control.store()).makeDurable();
        JobState state = seen;
        if (seen.unfinishedHooks() != null
                || seen.isRewriting()
                || control.catalogue().isMarked()) {
            requests.borrowLock();
            state = control.lock();
        }
        Direction unfinished = state.unfinishedHooks();
        if (unfinished == null) {
            rewriting.finish(state, holding, direction);
            totals.note("The " + (direction == Direction.CUTOVER ? "new" : "old") + " names were live already.");
            return;
        }
        if (holding.hooks() == null || unfinished != direction || state.epoch() != seen.epoch()) {
            throw Transitions.unfinishedHooks(unfinished);
        }
        rewriting.finish(state, holding, direction);
        hooks(holding.hooks(), new HookWriters.Purpose(direction, direction, () -> false))
                .switchAndRelease();
        control.mark(SwitchMark.of(control.state()));
    }

    public Writers writers(HoldOptions holding, HookWriters.Purpose purpose) {
        return holding.hooks() == null ? Writers.NONE : hooks(holding.hooks(), purpose);
    }

    private HookWriters hooks(HoldOptions.Hooks hooks, HookWriters.Purpose purpose) {
        return new HookWriters(hooks, purpose, control.store(), control.held(), steps, hookOutput);
    }

    /** Ends any attempt first, so that a commit which is still on its way cannot land afterwards. */
    private boolean hasSwitchedTo(SlotSet switched) {
        control.held().update(new Change().remove(Field.ATTEMPT));
        return new GateStore(control.store()).makeDurable().equals(switched);
    }

    /** @param rewriting null unless this switch rewrites the stored names */
    private record SwitchChecks(
            WaveSync wave, Order order, @Nullable Rewriting rewriting) implements SyncedCopies.Checks {
        @Override
        public void refuseIfUnfit() {
            wave.refuseIfUnfit(order.plan());
        }

        @Override
        public void beforeRehearsal() {
            Rewriting due = rewriting;
            if (due != null) {
                wave.keepingUp(
                        () -> due.refuseIfUnfit(due.prepare(wave.direction().liveAfter()), order.holding()));
            }
        }

        @Override
        public void beforeCommit(Runnable inTime) {
            if (rewriting != null) {
                rewriting.confirm(inTime);
            }
        }
    }
}
