package dev.retag.engine.catalogue;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.engine.plan.Overlap;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import java.util.ArrayList;
import java.util.List;

/** How the jobs of a catalogue follow one another. A job follows another if it moves that job's new names. */
public record Chain(Catalogue catalogue) {
    /**
     * Where a key lives now.
     *
     * @param jobs those that have renamed it, in order
     * @param target the URL of the cluster that has it, or empty for this one
     */
    public record Location(Key name, List<String> jobs, String target) {}

    /** The catalogue, with the gate's word on each job that is switching or that an earlier release runs. */
    public static Chain withGates(Cluster cluster) {
        Catalogue catalogue = new CatalogueStore(cluster).glance();
        for (String job : JobStore.jobs(cluster)) {
            CatalogueEntry entry = catalogue.entry(job);
            JobState state = entry == null || entry.status() == CatalogueEntry.Status.SWITCHING
                    ? new JobStore(cluster, job).read()
                    : null;
            if (state != null && state.hasGate()) {
                catalogue = catalogue.with(
                        CatalogueEntry.following(job, state.gate()).at(entry == null ? 1 : entry.revision() + 1));
            }
        }
        return new Chain(catalogue);
    }

    public Location locate(Key old) {
        Key name = old;
        List<String> jobs = new ArrayList<>();
        for (CatalogueEntry entry : catalogue.chain()) {
            Key renamed = entry.rules().forward(name);
            if (renamed != null && entry.switched().hasSlotOf(renamed)) {
                name = renamed;
                jobs.add(entry.job());
                if (!entry.target().isEmpty()) {
                    return new Location(name, jobs, entry.target());
                }
            }
        }
        return new Location(name, jobs, "");
    }

    public List<CatalogueEntry> forgotten() {
        return catalogue.chain().stream().filter(entry -> !entry.isOpen()).toList();
    }

    /** The other forgotten jobs whose new names these rules move, at once or after further jobs. */
    public List<CatalogueEntry> before(String job, Mapping rules) {
        List<CatalogueEntry> earlier = new ArrayList<>();
        List<Mapping> later = new ArrayList<>(List.of(rules));
        List<CatalogueEntry> candidates = forgotten();
        for (int i = candidates.size() - 1; i >= 0; i--) {
            CatalogueEntry entry = candidates.get(i);
            Mapping theirs = entry.rules();
            if (!entry.job().equals(job)
                    && entry.target().isEmpty()
                    && later.stream().anyMatch(each -> Overlap.movedAgain(theirs, each) != null)) {
                earlier.add(0, entry);
                later.add(theirs);
            }
        }
        return earlier;
    }

    /** Whether another job gives keys the old names of these rules again, so that those may exist. */
    public boolean isUndone(String job, Mapping rules) {
        return catalogue.chain().stream()
                .dropWhile(entry -> !entry.job().equals(job))
                .skip(1)
                .anyMatch(later -> Overlap.movedAgain(later.rules(), rules) != null);
    }

    long nextPosition() {
        return forgotten().stream().mapToLong(CatalogueEntry::position).max().orElse(0) + 1;
    }

    /** For a job that is entered late: before any job that follows it. */
    long positionFor(Mapping rules) {
        return forgotten().stream()
                .filter(entry -> Overlap.movedAgain(rules, entry.rules()) != null)
                .mapToLong(entry -> entry.position() - 1)
                .min()
                .orElse(nextPosition());
    }
}
