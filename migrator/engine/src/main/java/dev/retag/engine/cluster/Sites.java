package dev.retag.engine.cluster;

import java.util.List;

/** Where the old names and the new names live. They are one cluster unless the job has a target of its own. */
public record Sites(Cluster source, Cluster target) {
    public boolean separate() {
        return !source.equals(target);
    }

    /** Each cluster once. */
    public List<Cluster> clusters() {
        return separate() ? List.of(source, target) : List.of(source);
    }
}
