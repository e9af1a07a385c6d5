package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.plan.ReferenceSearch;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import java.util.List;
import java.util.function.Consumer;

/** Looks for stored references in keys that the current wave does not read. */
record Inspection(Session session) {
    ReferenceSearch.Result run(Plan plan, ReferenceSearch.Where where, Progress progress) {
        if (plan.accepts(FindingCode.STORED_REFERENCE)) {
            return new ReferenceSearch.Result(0, List.of());
        }
        // A later wave's key may refer to one that the first wave moves, so all are read once before that.
        JobState state = session.store().read();
        String position = state.text(Field.INSPECTED);
        String clean = "clean " + where;
        boolean laterWaves = !state.wave().equals(SlotSet.ALL) && !position.equals(clean);
        Consumer<String> reached =
                laterWaves ? at -> session.lease().update(new Change().set(Field.INSPECTED, at)) : at -> {};
        ReferenceSearch.Result found = ReferenceSearch.find(
                session.sites(),
                plan,
                where,
                laterWaves,
                session.throttle(),
                progress,
                laterWaves ? position : "",
                reached);
        if (found.count() == 0) {
            reached.accept(clean);
        }
        return found;
    }
}
