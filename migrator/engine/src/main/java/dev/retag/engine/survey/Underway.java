package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.RetagException;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;

/**
 * How far a job has come, so that a dry run does not take the job's own work for a fault.
 *
 * @param switched the target slots whose new names are live
 * @param started the target slots that may hold the job's copies
 */
public record Underway(String phase, SlotSet switched, SlotSet started) {
    public static Underway read(Cluster source, Plan plan) {
        JobState state = new JobStore(source, plan.job()).read();
        String phase = state.phase().toString();
        Underway underway =
                new Underway(phase, state.switched(), state.switched().union(state.started()));
        if (underway.hasBegun() && state.hasGate() && !plan.mapping().equals(state.rules())) {
            throw RetagException.refused("The job " + plan.job() + " was started with other rules, and is " + phase
                    + ". Restore those rules, or abort that job, or give this plan another job name.");
        }
        return underway;
    }

    public boolean hasBegun() {
        return !started.isEmpty();
    }

    /** The receipts that stand in the target slots now, and that cleanup will delete. */
    public Moves receipts(Cluster target, Plan plan, Pacer pacer) {
        KeyScan.Scope scope = new KeyScan.Scope(Key.of("retag:{*}:" + plan.job() + ":*"), started);
        return target.retrying(() -> {
            Moves receipts = new Moves();
            KeySurvey.pages(target, scope, pacer, keys -> {
                long[] sizes = KeyStats.sizes(target, keys);
                for (int i = 0; i < sizes.length; i++) {
                    receipts.arrive(keys.get(i).slot(), 1, sizes[i]);
                }
            });
            return receipts;
        });
    }
}
