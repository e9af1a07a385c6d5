package dev.retag.engine.command;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.catalogue.FinishedJob;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.check.OtherJobs;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.job.CommandContext;
import dev.retag.engine.job.CommandTotals;
import dev.retag.engine.job.Deletion;
import dev.retag.engine.job.GateOpener;
import dev.retag.engine.job.Heartbeat;
import dev.retag.engine.job.Heartbeat.Role;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.job.KeyStores;
import dev.retag.engine.job.KeyWarmer;
import dev.retag.engine.job.OtherKeysCheck;
import dev.retag.engine.job.PlanRelaxations;
import dev.retag.engine.job.ProxyChecks;
import dev.retag.engine.job.ReferenceCheck;
import dev.retag.engine.job.Requests;
import dev.retag.engine.job.Rewriting;
import dev.retag.engine.job.Shard;
import dev.retag.engine.job.StartChecks;
import dev.retag.engine.job.Switchover;
import dev.retag.engine.job.TargetCluster;
import dev.retag.engine.job.TimeBudget;
import dev.retag.engine.job.WaveSync;
import dev.retag.engine.job.Waves;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Throttle;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.Mirror;
import dev.retag.engine.reconcile.VerifyReport;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Direction;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Live;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.engine.storednames.Rewrite;
import dev.retag.engine.storednames.SearchScope;
import dev.retag.engine.switchover.HoldOptions;
import dev.retag.engine.switchover.SwitchStep;
import dev.retag.engine.sync.Sync;
import dev.retag.engine.value.references.References;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One plan on its cluster, for the length of one command. It builds each command from the parts that it uses. */
public final class Job implements AutoCloseable {
    /**
     * What applies to any command.
     *
     * @param steps told of each step of a switch just before it is taken
     * @param traffic what a wave's checks observe, or null for none
     * @param clientLease applies when the gate is created
     * @param timeBudget after how long the caller will request the stop, if it will
     * @param who user@host, for the history
     */
    public record Settings(
            Limits limits,
            Stop stop,
            Progress progress,
            Consumer<SwitchStep> steps,
            SearchScope references,
            @Nullable TrafficSource traffic,
            Duration clientLease,
            @Nullable Duration timeBudget,
            String who,
            PrintStream hookOutput) {}

    /** What {@code forget} does with the rules that proxies serve. */
    public enum Rules {
        KEEP,
        REMOVE
    }

    /** Which slots {@code rollback} takes back. */
    public enum RollbackScope {
        ALL_SWITCHED,
        /** The wave that has not been cleaned up yet. */
        LAST_WAVE
    }

    /** {@code waves} is 0 when not given. */
    public record RunOptions(
            boolean copyOnly,
            boolean follow,
            int waves,
            @Nullable Shard shard) {}

    private final Plan plan;
    private final Settings settings;
    private final Progress progress;
    private final Clock clock;
    private final ClusterPair clusters;
    private final Throttle throttle;
    private final SwitchMarks marks;
    private final Heartbeat heartbeat;
    private final JobControl control;
    private final KeyStores stores;
    private final KeyWarmer warmer;
    private final ProxyChecks proxyChecks;
    private final OtherKeysCheck otherKeys;
    private final CommandTotals totals;
    private final CommandContext context;
    private final Rewriting rewriting;

    private Job(Plan plan, Cluster source, TargetCluster.Connector target, Settings settings) {
        JobStore store = new JobStore(source, plan.job());
        JobEntry entry = new JobEntry(store);
        JobState first = entry.read(store::read);
        this.plan = plan;
        this.settings = settings;
        this.progress = settings.progress();
        this.clock = Clock.of(settings.stop());
        this.totals = new CommandTotals(clock);
        this.clusters = TargetCluster.connect(store, first, target);
        this.throttle = Throttle.start(clusters, settings.limits(), settings.stop(), progress);
        this.context = new CommandContext(totals, throttle, progress, clock);
        this.marks = new SwitchMarks(source, plan.job(), plan.mapping());
        this.heartbeat = new Heartbeat(settings.who(), settings.limits(), throttle, progress, first);
        this.control = new JobControl(plan, clusters, marks, entry, heartbeat, settings.who());
        this.stores = new KeyStores(
                Namespace.ofOldNames(clusters, plan.mapping()), control, marks, throttle.guard(), progress);
        this.rewriting = new Rewriting(control, clusters, plan, settings.references(), context);
        this.otherKeys = new OtherKeysCheck(clusters, throttle, totals);
        this.proxyChecks = new ProxyChecks(control, clusters, totals);
        this.warmer = new KeyWarmer(control, stores, marks, throttle.guard());
    }

    public static Job open(Plan plan, Cluster source, TargetCluster.Connector target, Settings settings) {
        return new Job(plan, source, target, settings);
    }

    public JobReport init() {
        return relaxAndPerform("init", Role.WORKER, new InitCommand(control, gateOpener(), checks(), totals)::run);
    }

    public JobReport run(RunOptions options) {
        Rewrite.requireOneWave(plan, options.waves());
        Shard shard = options.shard();
        if (shard != null) {
            return relaxAndPerform(
                    RunCommand.SHARD_COMMAND + shard,
                    Role.SHARD,
                    () -> runCommand().shard(shard, options.waves()));
        }
        if (options.follow()) {
            FollowCommand follow = new FollowCommand(control, runCommand(), cutoverCommand(), heartbeat, plan, context);
            return relaxAndPerform("run --follow", Role.FOLLOWER, () -> follow.run(options.waves()));
        }
        return relaxAndPerform(
                "run",
                Role.WORKER,
                () -> runCommand()
                        .run(options.waves(), options.copyOnly() ? RunCommand.Then.STOP : RunCommand.Then.VERIFY));
    }

    public VerifyReport verify() {
        return new VerifyCommand(control, stores, plan, throttle, progress, clock).run();
    }

    public JobReport cutover(HoldOptions holding) {
        return relaxAndPerform("cutover", Role.WORKER, () -> cutoverCommand().run(order(holding)));
    }

    public JobReport rollback(HoldOptions holding, RollbackScope scope, int waves) {
        RollbackCommand rollback =
                new RollbackCommand(control, this::openSync, switchover(), requests(), rewriteCommand(), deletion());
        return relaxAndPerform("rollback", Role.REPAIR, () -> rollback.run(order(holding), scope, waves));
    }

    public JobReport rewrite(HoldOptions holding) {
        HoldOptions way = order(holding).holding();
        return perform("rewrite", Role.REPAIR, () -> rewriteCommand().run(way));
    }

    public JobReport migrate(HoldOptions holding, int waves) {
        TimeBudget budget = new TimeBudget(settings.timeBudget(), waves(), totals, progress, settings.stop(), clock);
        MigrateCommand migrate =
                new MigrateCommand(control, runCommand(), cutoverCommand(), cleanupCommand(), budget, totals);
        if (isMovedWithoutTrace()) {
            totals.note("No key has an old name and keys have the new ones, so there is nothing to move.");
            return totals.report(JobState.forgotten(plan.job(), Map.of()));
        }
        return relaxAndPerform("migrate", Role.WORKER, () -> migrate.run(order(holding), waves));
    }

    /** A scheduled {@code migrate} goes on running after {@code forget}, which leaves nothing unless a proxy has run. */
    private boolean isMovedWithoutTrace() {
        JobState state = control.read();
        return state.stage() == Stage.NEW
                && !state.hasGate()
                && !(plan.accepts(FindingCode.NO_MATCH) && plan.accepts(FindingCode.TARGET_EXISTS))
                && new OtherJobs(clusters, plan).overlapping().isEmpty()
                && new FinishedJob(clusters, plan.job(), plan.mapping()).hasMoved();
    }

    public JobReport cleanup() {
        return perform("cleanup", Role.WORKER, cleanupCommand()::run);
    }

    public JobReport abort() {
        return perform(
                "abort",
                Role.REPAIR,
                new AbortCommand(control, deletion(), stores, new OtherJobs(clusters, plan), rewriting, totals)::run);
    }

    public JobReport forget(Rules rules) {
        ForgetCommand forget =
                new ForgetCommand(control, stores.oldNames(), new OtherJobs(clusters, plan), totals, progress, clock);
        return perform("forget", Role.WORKER, () -> {
            proxyChecks.beforeForget();
            forget.run(rules);
        });
    }

    /** @param keys old or new names; none for every conflict */
    public JobReport resolve(Live winner, List<Key> keys, Path save) {
        ResolveCommand resolve = new ResolveCommand(control, stores, requests(), plan, context);
        return perform("resolve", Role.REPAIR, () -> resolve.run(winner, keys, save));
    }

    /** @param word which names the operator says the application uses, if given */
    public JobReport recover(@Nullable Live word) {
        RecoverCommand recover = new RecoverCommand(control, plan, stores, settings.clientLease(), context);
        return perform("recover", Role.REPAIR, () -> recover.run(word));
    }

    /** As {@link #perform}, for a command that first passes on what its plan relaxes. */
    private JobReport relaxAndPerform(String name, Role role, Runnable command) {
        return perform(name, role, () -> {
            new PlanRelaxations(control).publish(plan);
            command.run();
        });
    }

    /** Runs a command and releases the lock. A failure carries the report of what was done until then. */
    private JobReport perform(String name, Role role, Runnable command) {
        heartbeat.introduce(name, role);
        try {

            command.run();
            return totals.report(control.read());
        } catch (RetagException e) {
            throw e.details() != null
                    ? e
                    : new RetagException(e.exit(), String.valueOf(e.getMessage()), totals.report(control.known()), e);
        } finally {
            rewriting.close();
            control.unlock();
        }
    }

    private WaveSync openSync(SlotSet slots, Direction direction) {
        JobState state = control.state();
        boolean forward = direction == Direction.CUTOVER;
        KeyRange keys = stores.range(forward ? stores.oldNames() : stores.newNames(), slots);
        References references = forward && plan.refusesStoredNames() ? proxyChecks.references(plan) : null;
        SwitchMark mark = SwitchMark.before(state, state.switched().minus(slots), new Change());
        Mirror mirror = Mirror.of(keys.live(), plan, state);
        Sync sync = new Sync(
                keys,
                stores.writing(keys.standby(), mark, references, StandbyUse.IDLE),
                mirror,
                context.pacing(),
                totals::count);
        ReferenceCheck referenceCheck =
                new ReferenceCheck(control, clusters, throttle, plan, settings.references(), otherKeys);
        return new WaveSync(sync, referenceCheck, rewriting, control, context);
    }

    private Switchover.Order order(HoldOptions holding) {
        if (holding.writersStopped()) {
            totals.writersAreStopped();
        }
        return new Switchover.Order(holding, plan, settings.who(), "");
    }

    private StartChecks checks() {
        return new StartChecks(clusters, plan, settings.traffic(), settings.references(), otherKeys, context);
    }

    private GateOpener gateOpener() {
        return new GateOpener(control, clusters, plan, settings.clientLease(), clock);
    }

    private Waves waves() {
        return new Waves(control, checks(), gateOpener());
    }

    private RunCommand runCommand() {
        return new RunCommand(control, clusters, waves(), this::openSync, heartbeat, settings.stop(), context);
    }

    private Requests requests() {
        Requests.Request forTheLock =
                new Requests.Request(settings.who(), null, plan.accept(), settings.references(), plan.rewrites());
        return new Requests(control, forTheLock, totals, progress, clock);
    }

    private Switchover switchover() {
        return new Switchover(control, requests(), rewriting, context, settings.steps(), settings.hookOutput());
    }

    private CutoverCommand cutoverCommand() {
        return new CutoverCommand(control, this::openSync, switchover(), requests(), checks(), proxyChecks);
    }

    private RewriteCommand rewriteCommand() {
        return new RewriteCommand(control, rewriting, switchover(), totals, clock);
    }

    private Deletion deletion() {
        return new Deletion(control, stores, plan, context);
    }

    private CleanupCommand cleanupCommand() {
        return new CleanupCommand(control, deletion(), stores.oldNames(), totals);
    }

    @Override
    public void close() {
        warmer.close();
        control.unlock();
        throttle.close();
        if (clusters.separate()) {
            clusters.target().close();
        }
    }
}
