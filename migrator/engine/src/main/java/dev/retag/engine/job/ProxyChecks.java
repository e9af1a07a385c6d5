package dev.retag.engine.job;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.RetagException;
import dev.retag.engine.check.traffic.Bypass;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.storednames.ProxiedNames;
import dev.retag.engine.storednames.ReferenceSearch;
import dev.retag.engine.value.references.References;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a job checks, and may overlook, because its application is behind proxies. */
public final class ProxyChecks {
    private static final String ONLY_BEHIND_PROXY =
            "Values hold old key names. They stay valid only behind retag proxy,"
                    + " also once the job is forgotten. To leave the proxy, see docs/appendix/without-a-proxy.md.";

    private final JobControl control;
    private final ClusterPair clusters;
    private final CommandTotals totals;
    private @Nullable ProxiedNames names;

    public ProxyChecks(JobControl control, ClusterPair clusters, CommandTotals totals) {
        this.control = control;
        this.clusters = clusters;
        this.totals = totals;
    }

    /** The search of a sync that starts now. */
    public References references(Plan plan) {
        names = new ProxiedNames(clusters.source(), plan);
        return ReferenceSearch.references(plan, names);
    }

    /** Refuses a cutover that the proxies do not cover. */
    public void beforeSwitch(WaveSync wave, Switchover.Order order) {
        Plan plan = order.plan();
        boolean overlooked = names != null && names.wereFound();
        Set<String> clients = ProxiedNames.clients(clusters.source(), plan);
        if (clients.stream().anyMatch(ProxyName::isProxy)) {
            control.catalogue().noteProxy();
        }
        for (String client : clients) {
            if (plan.relaxations().hasIndependent()
                    && ProxyName.isProxy(client)
                    && !ProxyName.followsCatalogue(client)) {
                throw RetagException.refused(
                        "Nothing was switched, because the plan has independent keys, and " + client
                                + " is of release 0.2.0, which cannot run an operation across tags. Upgrade that proxy.");
            }
        }
        if (!ProxiedNames.areAllProxies(clients)) {
            if (overlooked) {
                throw RetagException.refused("Nothing was switched, because of stored-reference: values hold old names"
                        + " that are valid only behind the proxy, and the gate's clients are no longer all proxies.");
            }
            return;
        }
        // Hooks and stopped writers are the operator's way of holding those who do not use the gate.
        if (!order.holding().vouched() && !plan.accepts(FindingCode.BYPASS)) {
            List<Finding> found = wave.keepingUp(new Bypass(clusters.source(), plan)::findings);
            found.forEach(totals::found);
            found.stream().filter(Finding::stops).findFirst().ifPresent(finding -> {
                throw RetagException.refused("Nothing was switched, because of " + finding.code() + ": "
                        + String.join("; ", finding.examples()).replaceFirst("\\.?$", "."));
            });
        }
        if (overlooked
                || plan.accepts(FindingCode.STORED_REFERENCE)
                || !plan.casesOf(FindingCode.STORED_REFERENCE).isEmpty()) {
            control.update(new Change().set(Field.PROXIED_NAMES, 1));
            totals.note(ONLY_BEHIND_PROXY);
        }
    }

    public void beforeForget() {
        JobState state = control.state();
        if (state.has(Field.PROXIED_NAMES) && !state.switched().isEmpty() && !state.has(Field.REWRITTEN)) {
            totals.note("Values hold old key names, which stay valid only behind retag proxy. Those that"
                    + " name a key under another tag cannot be followed from a script.");
        }
    }
}
