package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.text.StatusText;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.Report;
import dev.retag.engine.RetagException;
import dev.retag.engine.catalogue.CatalogueReport;
import dev.retag.engine.catalogue.FailedOperations;
import dev.retag.engine.command.StatusCommand;
import dev.retag.engine.command.StatusReport;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.Phase;
import dev.retag.redis.split.FailedOperation;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The commands that watch and steer a job from any machine, without its lock. */
final class Steering {
    private static final Duration WATCH_EVERY = Duration.ofSeconds(1);

    record JobList(
            List<StatusReport> jobs,
            List<String> proxies,
            List<CatalogueReport.Served> catalogue,
            List<FailedOperation> failedOperations)
            implements Report {}

    private final Invocation call;
    private final Arguments args;

    Steering(Invocation call) {
        this.call = call;
        this.args = call.args;
    }

    Answer execute() {
        if (!args.hasPlan()) {
            return list();
        }
        Plan plan = call.plan();
        Cluster cluster = call.source();
        StatusReport status = switch (args.verb()) {
            case PAUSE -> StatusCommand.pause(cluster, plan, call.who());
            case RESUME -> StatusCommand.resume(cluster, plan, call.who());
            case THROTTLE -> StatusCommand.throttle(cluster, plan, call.limits(), call.who());
            default ->
                read(() -> List.of(StatusCommand.status(cluster, plan.job(), plan)))
                        .get(0);
        };
        return new Answer(status, () -> StatusText.of(status), new NextStep(args).after(status));
    }

    private Answer list() {
        Cluster cluster = call.source();
        List<StatusReport> jobs = read(() -> StatusCommand.list(cluster));
        CatalogueReport served = CatalogueReport.read(cluster);
        List<FailedOperation> failed = FailedOperations.read(cluster);
        return new Answer(
                new JobList(jobs, served.proxies(), served.jobs(), failed),
                () -> StatusText.list(jobs, served, failed));
    }

    /** One reading; or with --watch, one a second until every job is done, logging each change of state. */
    private List<StatusReport> read(Supplier<List<StatusReport>> reading) {
        List<StatusReport> jobs = reading.get();
        List<String> said = List.of();
        try {
            while (args.has(Flag.WATCH) && jobs.stream().anyMatch(job -> job.phase() != Phase.DONE)) {
                List<String> states = jobs.stream().map(StatusText::headline).toList();
                states.stream().filter(Predicate.not(said::contains)).forEach(call.console::info);
                said = states;
                if (args.hasPlan()) {
                    mirror(jobs.get(0));
                }
                call.stop.sleep(WATCH_EVERY);
                jobs = reading.get();
            }
            return jobs;
        } catch (RetagException ended) {
            if (ended.exit() != Exit.UNFINISHED) {
                throw ended;
            }
            Report last = args.hasPlan() ? jobs.get(0) : new JobList(jobs, List.of(), List.of(), List.of());
            throw new RetagException(Exit.UNFINISHED, "Stopped watching before the work was done.", last, ended);
        }
    }

    /** Shows the runners' progress as if it were this command's own. */
    private void mirror(StatusReport status) {
        Progress progress = call.progress;
        progress.following(status.backlog(), status.lagMs(), status.conflicts());
        if (status.runners().isEmpty()) {
            progress.begin("waiting for a runner", 0, 0);
            progress.limitedBy("");
            return;
        }
        Progress.Snapshot first = status.runners().get(0).progress();
        if (status.phase() == Phase.COPYING) {
            progress.begin("copying", status.copied(), status.keys());
        } else {
            progress.begin(first.activity(), first.done(), first.total());
        }
        progress.limitedBy(first.limit());
    }
}
