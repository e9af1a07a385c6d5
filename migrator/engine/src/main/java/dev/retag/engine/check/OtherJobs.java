package dev.retag.engine.check;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.catalogue.CatalogueStore;
import dev.retag.engine.catalogue.Chain;
import dev.retag.engine.catalogue.JobEntry;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Overlap;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The other jobs of a cluster that claim some of a plan's names. Two such jobs would delete each other's keys. */
public record OtherJobs(ClusterPair clusters, Plan plan) {
    /** @param name one that both jobs claim */
    public record Rival(String job, Key name, boolean switched, boolean forgotten) {}

    /** Those that are not aborted, and the forgotten ones whose rules proxies still serve. */
    public List<Rival> overlapping() {
        Catalogue catalogue = new CatalogueStore(clusters.source()).glance();
        Set<String> open = new TreeSet<>(JobStore.jobs(clusters.source()));
        catalogue.chain().stream().filter(CatalogueEntry::isOpen).forEach(entry -> open.add(entry.job()));
        open.remove(plan.job());
        List<Rival> rivals = new ArrayList<>();
        for (CatalogueEntry forgotten : new Chain(catalogue).forgotten()) {
            open.remove(forgotten.job());
            Key name = sharedWithForgotten(forgotten);
            if (name != null) {
                rivals.add(new Rival(forgotten.job(), name, true, true));
            }
        }
        for (String job : open) {
            JobStore store = new JobStore(clusters.source(), job);
            JobState state = new JobEntry(store, catalogue).read(store::read);
            CatalogueEntry entry = catalogue.entry(job);
            JobState gate = !state.hasGate() && entry != null && entry.isOpen()
                    ? new JobState(job, Map.of(), entry.gate(), null, 0)
                    : state;
            Mapping rules = gate.rules();
            if (rules != null && state.stage() != Stage.NEW) {
                Key name = Overlap.of(
                        plan.mapping(),
                        !clusters.separate(),
                        rules,
                        gate.target().isEmpty());
                if (name != null) {
                    rivals.add(new Rival(job, name, !gate.switched().isEmpty(), false));
                }
            }
        }
        return rivals;
    }

    /** A plan may move a forgotten job's new names again, within one cluster. It may not give a key one of them. */
    private @Nullable Key sharedWithForgotten(CatalogueEntry forgotten) {
        Mapping theirs = forgotten.rules();
        boolean theirsAreHere = forgotten.target().isEmpty();
        Key name = theirsAreHere != clusters.separate() ? Overlap.ofNewNames(plan.mapping(), theirs) : null;

        return name != null || theirsAreHere ? name : Overlap.movedAgain(theirs, plan.mapping());
    }

    public Optional<Finding> finding() {
        List<Rival> rivals = overlapping();
        if (rivals.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(FindingCode.OVERLAP.found(
                plan,
                "Another job has rules over some of the same names, and each would take the other's work for the application's.",
                rivals.stream().allMatch(Rival::forgotten)
                        ? "That job has moved its keys, and the proxies go on serving them. Leave its rules out of this plan. To split its keys further, write \"from\" with the names that they have now, and a \"to\" that is not in use."
                        : "Go on with that job's plan. To start this one, first finish and forget that job, or abort it. Then leave out the rules that it has carried out.",
                rivals.size(),
                rivals.stream()
                        .map(rival -> "job " + rival.job() + " also claims names such as " + rival.name())
                        .toList()));
    }
}
