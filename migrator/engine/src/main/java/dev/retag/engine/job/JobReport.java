package dev.retag.engine.job;

import dev.retag.engine.Exit;
import dev.retag.engine.Report;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.reconcile.Conflict;
import dev.retag.engine.state.Phase;
import dev.retag.engine.state.Stage;
import java.util.List;

/**
 * What a command did to a job. Counts are of this command alone.
 *
 * @param wave the current wave, from 1
 * @param copied keys written
 * @param verified keys compared under both names
 * @param deleted keys deleted
 * @param rewritten names rewritten in values
 * @param holdMs the longest hold that ended in a switch; for stopped writers, all the time until the switch
 * @param clients the clients that were held at the gate
 * @param conflictKeys the first thousand conflicts
 * @param notes whole sentences for the operator
 */
public record JobReport(
        String job,
        Phase phase,
        Stage stage,
        boolean forgotten,
        int wave,
        int waves,
        long copied,
        long verified,
        long deleted,
        long resolved,
        long rewritten,
        long holdMs,
        int clients,
        long conflicts,
        List<Conflict> conflictKeys,
        List<Finding> findings,
        List<String> notes)
        implements Report {

    @Override
    public Exit exit() {
        return conflicts > 0 ? Exit.DIFFERENCES : Exit.DONE;
    }
}
