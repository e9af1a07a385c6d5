package dev.retag.engine.command;

import dev.retag.engine.Progress;
import dev.retag.engine.Report;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.state.HistoryEntry;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import dev.retag.redis.journal.JournalStatus;
import dev.retag.redis.split.FailedOperation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a job stands.
 *
 * @param forgotten whether only its rules are left, in the catalogue
 * @param damage why the state cannot be trusted, as a clause, or empty
 * @param lateNames keys that exist under old names although the job is done; the first thousand
 * @param following whether a runner is keeping verified copies current right now
 * @param copied keys of the current wave that the copy has covered
 * @param keys keys in the current wave when it began
 * @param switchedSlots how many of the 16,384 slots have live new names
 * @param target the URL of the target cluster, or empty
 * @param limits set by {@code throttle}, or null
 * @param unfinishedHooks "cutover" or "rollback" while hook commands have yet to finish one, else empty
 * @param clients ids registered at the gate
 * @param findings what traffic has shown that stops the job from going on towards a switch
 * @param failedOperations those that proxies have answered with CROSSSLOT in the last day
 * @param journal that of operations across tags on this cluster, or null if no plan has independent keys
 * @param history oldest first
 */
public record StatusReport(
        String job,
        Phase phase,
        Stage stage,
        boolean forgotten,
        String damage,
        int wave,
        int waves,
        boolean following,
        boolean paused,
        long copied,
        long keys,
        long backlog,
        long lagMs,
        long conflicts,
        int switchedSlots,
        long epoch,
        String target,
        @Nullable Limits limits,
        String unfinishedHooks,
        List<String> lateNames,
        List<String> clients,
        List<Finding> findings,
        List<FailedOperation> failedOperations,
        @Nullable JournalStatus journal,
        List<Runner> runners,
        List<HistoryEntry> history)
        implements Report {

    /** A live process. {@code name} is "main" or a shard such as "0/3". */
    public record Runner(String name, String who, String command, Progress.Snapshot progress) {}
}
