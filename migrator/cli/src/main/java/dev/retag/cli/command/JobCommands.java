package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.args.Verb;
import dev.retag.cli.text.JobText;
import dev.retag.cli.text.VerifyText;
import dev.retag.client.names.Key;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.traffic.TrafficSource;
import dev.retag.engine.command.Job;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.job.Shard;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.VerifyReport;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.Live;
import dev.retag.engine.storednames.ProxiedNames;
import dev.retag.engine.switchover.HoldOptions;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The commands that work on a job's keys. Each reads all its options before it connects. */
final class JobCommands {
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
    private static final String POD_INDEX = "JOB_COMPLETION_INDEX";
    private static final int MAX_SHARDS = 1024;

    private final Invocation call;
    private final Arguments args;

    JobCommands(Invocation call) {
        this.call = call;
        this.args = call.args;
    }

    Answer execute() {
        if (args.verb() == Verb.VERIFY) {
            VerifyReport report = onJob(Job::verify);
            return new Answer(report, () -> VerifyText.of(report));
        }
        JobReport report = onJob(work());
        if (args.verb() == Verb.FORGET) {
            // A forgotten job reads as new, which says nothing about the names that are live.
            return new Answer(report, () -> JobText.notes(report));
        }
        return new Answer(report, () -> JobText.of(report), new NextStep(args).after(report));
    }

    private Function<Job, JobReport> work() {
        HoldOptions holding = holding();
        Shard shard = shard();
        int waves = args.number(Flag.WAVES);
        boolean copyOnly = args.has(Flag.COPY_ONLY) || shard != null;
        return switch (args.verb()) {
            case RUN -> job -> job.run(new Job.RunOptions(copyOnly, args.has(Flag.FOLLOW), waves, shard));
            case CUTOVER -> job -> job.cutover(holding);
            case ROLLBACK ->
                job -> job.rollback(
                        holding,
                        args.has(Flag.LAST_WAVE) ? Job.RollbackScope.LAST_WAVE : Job.RollbackScope.ALL_SWITCHED,
                        waves);
            case REWRITE -> job -> job.rewrite(holding);
            case MIGRATE -> job -> job.migrate(holding, waves);
            case INIT -> Job::init;
            case RECOVER -> job -> job.recover(args.has(Flag.LIVE) ? names(Flag.LIVE) : null);
            case CLEANUP -> Job::cleanup;
            case ABORT -> Job::abort;
            case FORGET -> job -> job.forget(args.has(Flag.RULES) ? Job.Rules.REMOVE : Job.Rules.KEEP);
            case RESOLVE -> resolve();
            default -> throw new IllegalArgumentException(args.verb().toString());
        };
    }

    private Function<Job, JobReport> resolve() {
        Live winner = names(Flag.PREFER);
        Path save = Path.of(args.required(Flag.SAVE));
        List<Key> keys = args.texts(Flag.KEY).stream().map(Key::parse).toList();
        return job -> job.resolve(winner, keys, save);
    }

    private Live names(Flag flag) {
        return Live.valueOf(args.required(flag).toUpperCase(Locale.ROOT));
    }

    private <T> T onJob(Function<Job, T> work) {
        Plan plan = call.plan();
        Cluster source = call.source();
        if ((args.verb() == Verb.CUTOVER || args.verb() == Verb.MIGRATE)
                && !holding().vouched()) {
            plan = ProxiedNames.throughGate(source, plan);
        }
        try (PrintStream hookOutput = call.console.lines();
                Job job = Job.open(plan, source, call::target, settings(hookOutput))) {
            return work.apply(job);
        }
    }

    private Job.Settings settings(PrintStream hookOutput) {
        return new Job.Settings(
                call.limits(),
                call.stop,
                call.progress,
                call.steps,
                call.references(),
                call.traffic(TrafficSource.BRIEF),
                Objects.requireNonNullElse(args.duration(Flag.CLIENT_LEASE), DEFAULT_LEASE),
                args.duration(Flag.MAX_DURATION),
                call.who(),
                hookOutput);
    }

    private HoldOptions holding() {
        Duration maxHold = args.duration(Flag.MAX_HOLD);
        return new HoldOptions(
                args.has(Flag.WRITERS_STOPPED),
                hooks(),
                args.number(Flag.MIN_CLIENTS),
                maxHold == null ? 0 : maxHold.toMillis());
    }

    private HoldOptions.@Nullable Hooks hooks() {
        String hold = args.text(Flag.HOLD_CMD);
        String switchOver = args.text(Flag.SWITCH_CMD);
        String release = args.text(Flag.RELEASE_CMD);
        if (hold != null && switchOver != null && release != null) {
            return new HoldOptions.Hooks(hold, switchOver, release);
        }
        if (hold != null || switchOver != null || release != null) {
            throw RetagException.usage(
                    "Hooks need all of --hold-cmd, --switch-cmd and --release-cmd. For a step with nothing to do, give: true");
        }
        return null;
    }

    private @Nullable Shard shard() {
        String text = args.text(Flag.SHARD);
        if (text == null) {
            return null;
        }
        Matcher parts = Pattern.compile("(?:(\\d{1,9})?/)?(\\d{1,9})").matcher(text);
        int count = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (count < 1 || count > MAX_SHARDS) {
            throw args.invalid(Flag.SHARD, "I/N such as 0/3, with N up to " + MAX_SHARDS);
        }
        String index = parts.group(1) != null ? parts.group(1) : args.variable(POD_INDEX);
        if (index == null || !index.matches("\\d{1,9}")) {
            throw RetagException.usage("Which of the " + count + " shards is this? Write --shard 0/" + count
                    + ", or set " + POD_INDEX + " to its number.");
        }
        if (Integer.parseInt(index) >= count) {
            throw RetagException.usage("There is no shard " + index + "/" + count
                    + ": shards count from 0, so the last is " + (count - 1) + "/" + count + ".");
        }
        return new Shard(Integer.parseInt(index), count);
    }
}
