package dev.retag.engine.command;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.job.JobControl;
import dev.retag.engine.job.KeyStores;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.reconcile.Compare;
import dev.retag.engine.reconcile.Verifier;
import dev.retag.engine.reconcile.VerifyReport;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Phase;
import java.util.ArrayList;
import java.util.List;

/** {@code verify}: which slots to compare, and how strictly, for a job in any phase or none. */
record VerifyCommand(JobControl control, KeyStores stores, Plan plan, Pacer pacer, Progress progress, Clock clock) {
    VerifyReport run() {
        JobState state = control.stateEvenIfDamaged();
        SlotSet slots = state.isFresh() ? SlotSet.ALL : state.started();
        boolean exact = !state.isFresh() && !plan.accepts(FindingCode.TARGET_EXISTS);
        List<String> notes = new ArrayList<>();
        if (!exact) {
            notes.add("Deadlines less than a second apart count as equal, since the application may write both names.");
        }
        if (!slots.equals(SlotSet.ALL)) {
            notes.add("Keys of waves that have not started are left out.");
        }
        if (!state.cleaned().isEmpty()) {
            notes.add("Where the old names were cleaned up, only old names that have come back are compared.");
        }
        if (state.phase() == Phase.SWITCHED) {
            notes.add("The new names are live, so each write since the cutover shows as a difference.");
        }
        KeyStore store = stores.writing(stores.newNames());
        boolean followed = state.liveRunners().stream()
                .anyMatch(runner -> runner.description().following());
        return stores.oldNames().clusters().retrying(() -> {
            progress.begin("verifying", 0, state.number(Field.KEYS, 0));
            Verifier verifier = new Verifier(store, new Compare(exact), followed, pacer, progress, clock);
            verifier.compare(
                    new KeyRange(stores.oldNames(), slots, 0).liveNamesAndOrphans(slots.minus(state.cleaned())));
            return verifier.report(plan.job(), state.phase(), notes);
        });
    }
}
