package dev.retag.engine.job;

import dev.retag.client.protocol.Sighting;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.ApplicationChecks;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.GateStore;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Runner;
import dev.retag.engine.state.Stage;
import dev.retag.redis.split.KeyUse;
import dev.retag.redis.split.Parting;
import java.util.List;

/** Passes a plan's {@code independent} and {@code pipelines} on to the proxies. Both can change at any stage. */
public record PlanRelaxations(JobControl control) {
    /** A proxy stores an operation again every ten seconds for as long as it sees it. */
    private static final long RECENT_MS = 60_000;

    public void publish(Plan plan) {
        JobState state = control.state();
        if (!state.hasGate()
                || !plan.mapping().equals(state.rules())
                || plan.relaxations().equals(state.relaxations())) {
            return;
        }
        if (!state.switched().isEmpty()) {
            refuseIfStillNeeded(state, plan);
        }
        if (state.isForgotten()) {
            control.acquireEvenIfForgotten(Runner.MAIN);
            control.catalogue().relax(control.held(), plan.relaxations());
            return;
        }
        new GateStore(control.store()).relax(plan.mapping(), plan.relaxations());
        if (state.stage() == Stage.DONE) {
            // Taking the lock brings the catalogue up to date, and no later command may come to do that.
            control.lock();
        }
    }

    private void refuseIfStillNeeded(JobState state, Plan plan) {
        boolean separate = !state.target().isEmpty();
        Cluster source = control.store().cluster();
        List<Sighting> recent = state.isForgotten()
                ? ApplicationChecks.countedOperations(source, plan, separate, RECENT_MS)
                : ApplicationChecks.recentOperations(source, state.job(), RECENT_MS);
        for (Sighting seen : recent) {
            List<KeyUse> uses = KeyUse.of(seen);
            if (Parting.of(uses, plan.mapping(), separate, state.relaxations()) instanceof Parting.Split
                    && Parting.of(uses, plan.mapping(), separate, plan.relaxations())
                            instanceof Parting.Refused refused) {
                throw RetagException.refused("Nothing was changed: the proxies have just served "
                        + seen.caseIn(plan.mapping()) + ", which would fail from now on because " + refused.reason()
                        + ". Put that entry back under \"independent\".");
            }
        }
    }
}
