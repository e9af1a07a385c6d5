package dev.retag.engine.job;

import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.storednames.OtherKeys;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.storednames.SearchScope;

/** The search for old names outside the source tags, which one command makes once however many waves it runs. */
public final class OtherKeysCheck {
    private final ClusterPair clusters;
    private final Pacer pacer;
    private final CommandTotals totals;
    private volatile boolean searched;

    public OtherKeysCheck(ClusterPair clusters, Pacer pacer, CommandTotals totals) {
        this.clusters = clusters;
        this.pacer = pacer;
        this.totals = totals;
    }

    /** The scope for a preflight, whose scan lists these keys anyway. They count as searched from then on. */
    SearchScope leaveToPreflight(SearchScope asked) {
        SearchScope scope = searched ? asked.fullySearched() : asked;
        searched = true;
        return scope;
    }

    /** Another command's request is judged by the keys as they are then. */
    void forget() {
        searched = false;
    }

    ReferenceSearch.Result run(Plan plan, SearchScope scope, Progress progress) {
        if (searched || scope != SearchScope.SAMPLE || plan.accepts(FindingCode.STORED_REFERENCE)) {
            return ReferenceSearch.Result.NONE;
        }
        OtherKeys.Result result =
                OtherKeys.listed(clusters, plan.mapping(), pacer).searchOldNames(plan, pacer, progress);
        result.partlySearched(plan).ifPresent(totals::found);
        searched = result.found().count() == 0;
        return result.found();
    }
}
