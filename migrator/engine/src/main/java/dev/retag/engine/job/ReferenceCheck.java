package dev.retag.engine.job;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks for stored references in keys that the current wave does not read. */
public record ReferenceCheck(
        JobControl control, ClusterPair clusters, Pacer pacer, Plan plan, SearchScope where, OtherKeysCheck others) {
    public ReferenceCheck as(Plan otherPlan, SearchScope otherWhere) {
        others.forget();
        return new ReferenceCheck(control, clusters, pacer, otherPlan, otherWhere, others);
    }

    /** Whether the keys that stay in the source tags are all there is to read. A pass lists those in passing. */
    boolean needsOnlyStayingKeys() {
        return where != SearchScope.ALL && !coversLaterWaves(control.store().read());
    }

    /** @param listed the keys of the source tags that do not move, and perhaps others, if they have just been listed */
    public ReferenceSearch.Result run(@Nullable List<Key> listed, Progress progress) {
        return searchInFull(listed, progress).plus(others.run(plan, where, progress));
    }

    private ReferenceSearch.Result searchInFull(@Nullable List<Key> listed, Progress progress) {
        if (!plan.refusesStoredNames()) {
            return ReferenceSearch.Result.NONE;
        }
        if (listed != null && needsOnlyStayingKeys()) {
            List<Key> staying = listed.stream()
                    .filter(where.staying(clusters, plan.mapping()))
                    .toList();
            return ReferenceSearch.among(staying, clusters, plan, pacer, progress);
        }
        JobState state = control.store().read();
        boolean laterWaves = coversLaterWaves(state);
        Consumer<String> reached =
                laterWaves ? at -> control.held().update(new Change().set(Field.INSPECTED, at)) : at -> {};
        ReferenceSearch.Result found = ReferenceSearch.find(
                clusters,
                plan,
                where,
                laterWaves,
                pacer,
                progress,
                laterWaves ? state.text(Field.INSPECTED) : "",
                reached);
        if (found.count() == 0) {
            reached.accept(clean());
        }
        return found;
    }

    /** A later wave's key may refer to one that the first wave moves, so all are read once before that. */
    private boolean coversLaterWaves(JobState state) {
        return !state.wave().equals(SlotSet.ALL) && !state.text(Field.INSPECTED).equals(clean());
    }

    private String clean() {
        return "clean " + where.fullySearched();
    }
}
