package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.text.StatusText;
import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.Report;
import dev.retag.engine.RetagException;
import dev.retag.engine.cluster.Cluster;
import dev.retag.engine.job.Jobs;
import dev.retag.engine.job.StatusReport;
import dev.retag.engine.state.Phase;
import java.time.Duration;
import java.util.List;

/** The commands that watch and steer a job from any machine, without its lock. */
final class Steering {
    private static final Duration WATCH_EVERY = Duration.ofSeconds(1);

    private record JobList(List<StatusReport> jobs) implements Report {}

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
        String job = call.plan().job();
        Cluster cluster = call.source();
        StatusReport status = switch (args.verb()) {
            case PAUSE -> Jobs.pause(cluster, job, call.who());
            case RESUME -> Jobs.resume(cluster, job, call.who());
            case THROTTLE -> Jobs.throttle(cluster, job, call.limits(), call.who());
            default -> args.has(Flag.WATCH) ? watch(cluster, job) : Jobs.status(cluster, job);
        };
        return new Answer(status, () -> StatusText.of(status), new NextStep(args).after(status));
    }

    private Answer list() {
        if (args.has(Flag.WATCH)) {
            throw RetagException.usage("--watch follows one job. Name its plan: retag status PLAN --watch");
        }
        List<StatusReport> jobs = Jobs.list(call.source());
        return new Answer(new JobList(jobs), () -> StatusText.list(jobs));
    }

    /** Logs each change of state, and shows the runners' progress as if it were this command's own. */
    private StatusReport watch(Cluster cluster, String job) {
        StatusReport status = Jobs.status(cluster, job);
        String said = "";
        try {
            while (status.phase() != Phase.DONE) {
                String state = StatusText.headline(status);
                if (!state.equals(said)) {
                    call.console.info(state);
                    said = state;
                }
                mirror(status);
                call.stop.sleep(WATCH_EVERY);
                status = Jobs.status(cluster, job);
            }
            return status;
        } catch (RetagException ended) {
            if (ended.exit() != Exit.UNFINISHED) {
                throw ended;
            }
            throw new RetagException(Exit.UNFINISHED, "Stopped watching; the job is not done yet.", status, ended);
        }
    }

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
