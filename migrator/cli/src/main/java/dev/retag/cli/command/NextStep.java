package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.args.Verb;
import dev.retag.cli.command.Answer.Next;
import dev.retag.cli.text.Shell;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.Exit;
import dev.retag.engine.command.StatusReport;
import dev.retag.engine.job.JobReport;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.redis.wire.Access;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.Transitions;
import dev.retag.engine.survey.PlanReport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command to suggest next. It never gives the operator's word for them, and never chooses a side. */
final class NextStep {
    private final Arguments args;

    NextStep(Arguments args) {
        this.args = args;
    }

    @Nullable
    Next after(StatusReport status) {
        boolean unfinished = status.stage() == Stage.DAMAGED
                || status.stage().isRewriting()
                || !status.unfinishedHooks().isEmpty();
        if (unfinished && status.runners().isEmpty()) {
            return in(status.stage(), false);
        }
        if (!status.lateNames().isEmpty() && !status.forgotten()) {
            return resolve(status.phase());
        }
        if (status.paused()) {
            return onJob(Verb.RESUME, "");
        }
        if (status.conflicts() > 0) {
            return resolve(status.phase());
        }
        if (!status.findings().isEmpty()) {
            return null;
        }
        boolean ready = status.following() && status.phase() == Phase.SYNCED;
        boolean busy = status.runners().stream()
                .anyMatch(runner -> !ready || !runner.command().startsWith("run"));
        return busy ? onJob(Verb.STATUS, "", "--watch") : in(status);
    }

    /**
     * @param status where the job stood when the dry run began
     * @param proxied whether a proxy is running, which joins the gate only once the job has one
     */
    @Nullable
    Next after(PlanReport report, StatusReport status, boolean proxied) {
        if (report.exit() != Exit.DONE
                || report.findings().stream().anyMatch(found -> found.is(FindingCode.MISSING_RIGHT))) {
            return null;
        }
        if (status.stage() != Stage.NEW) {
            return after(status);
        }
        int waves = args.number(Flag.WAVES);
        return onJob(
                proxied ? Verb.MIGRATE : Verb.RUN,
                !proxied && status.clients().isEmpty()
                        ? "To leave the application's code as it is, first put it behind the proxy: see runbooks/split.md."
                        : "",
                waves > 1 ? new String[] {"--waves", Integer.toString(waves)} : new String[0]);
    }

    private @Nullable Next in(StatusReport status) {
        if (status.epoch() == 0 && status.stage() == Stage.NEW) {
            // It may as well be finished and forgotten, and then a run is refused.
            return onJob(Verb.PLAN, "");
        }
        boolean clientsSeen = !status.clients().isEmpty();
        boolean gateInUse = !status.clients().stream().allMatch(ProxyName::followsCatalogue);
        return status.forgotten() || (status.stage() == Stage.DONE && gateInUse)
                ? null
                : in(status.stage(), clientsSeen);
    }

    @Nullable
    Next after(JobReport report) {
        if (report.conflicts() > 0) {
            return resolve(report.phase());
        }
        if (report.forgotten() || args.verb() == Verb.ABORT || args.verb() == Verb.ROLLBACK) {
            return null;
        }
        if (args.verb() == Verb.INIT && report.stage() == Stage.NEW) {
            return onJob(
                    Verb.PLAN,
                    "Start retag proxy and point the application at it, or deploy the client library. Then check the plan.");
        }
        if (report.stage() == Stage.DONE && report.clients() > 0) {
            return onJob(Verb.STATUS, "");
        }
        return args.has(Flag.SHARD) ? onJob(Verb.STATUS, "") : in(report.stage(), false);
    }

    /** A command on this plan, with the connection options that were typed for this one. */
    Next command(Verb verb, String plan, String advice, String... options) {
        List<String> words =
                new ArrayList<>(List.of(System.getProperty("retag.launcher", "retag"), verb.toString(), plan));
        words.addAll(List.of(options));
        String notes = advice;
        for (Flag flag : Flag.ofConnections()) {
            if (!args.typed(flag)) {
                continue;
            }
            Logins logins = flag == Flag.URL ? Logins.SOURCE : flag == Flag.TARGET_URL ? Logins.TARGET : null;
            if (logins == null) {
                words.addAll(List.of(flag.toString(), args.required(flag)));
                continue;
            }
            Access access = Access.of(args.required(flag));
            words.addAll(List.of(flag.toString(), access.toString()));
            if (access.user() != null && !args.typed(logins.user())) {
                words.addAll(List.of(logins.user().toString(), access.user()));
            }
            if (access.password() != null) {
                notes += " Put the password in " + logins.passwords().get(0) + ".";
            }
        }
        return new Next(Shell.join(words), notes.strip());
    }

    private Next in(Stage stage, boolean clientsSeen) {
        String hooks =
                "The writers may still be held. Add the same --hold-cmd, --switch-cmd and --release-cmd as before.";
        String advice = switch (stage) {
            case SYNCED ->
                clientsSeen
                        ? "Check that every instance of the application is among the clients."
                        : "A cutover needs clients at the gate, hook commands or --writers-stopped. Before you stop any writer, start run --follow: without it, the cutover first compares every key.";
            case ROLLED_BACK ->
                "The job was rolled back, so only a cutover switches it again. To end it instead, roll back what is still switched, and abort it.";
            case SWITCHED -> "Check the application first: until the cleanup, a rollback has little to copy.";
            case DONE ->
                "Forget the job once you are sure that you will not roll back, and no client library uses its gate. Proxies go on serving the old names.";
            case CUTOVER_HOOKS, ROLLBACK_HOOKS -> hooks;
            case REWRITING, REWRITING_BACK ->
                "The stored names are not all rewritten, so keep the writers stopped. Add --writers-stopped, or the same hook commands as before.";
            default -> "";
        };
        return onJob(Verb.valueOf(Transitions.after(stage).name()), advice);
    }

    private Next resolve(Phase phase) {
        boolean switched = phase == Phase.SWITCHED || phase == Phase.DONE;
        return onJob(
                Verb.RESOLVE,
                "Find out what wrote the " + (switched ? "old" : "new")
                        + " names and stop it. Then choose the side that wins. If nothing did, their receipts were evicted: prefer the live names.",
                "--prefer",
                "OLD_OR_NEW",
                "--save",
                "losers.resp");
    }

    private Next onJob(Verb verb, String advice, String... options) {
        return command(verb, args.operands().get(0), advice, options);
    }
}
