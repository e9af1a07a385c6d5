package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.client.names.Mapping;
import dev.retag.client.names.SlotSet;
import dev.retag.client.names.Slots;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;

/** The keys that already stand under one of a plan's new names. */
public final class NewNames {
    final long[] bySlot = new long[Slots.COUNT];
    private final Examples foreign = new Examples();
    private final Mapping mapping;
    private final SlotSet started;

    /** @param started the target slots in which such a key is taken for the job's own copy */
    public NewNames(Mapping mapping, SlotSet started) {
        this.mapping = mapping;
        this.started = started;
    }

    /** Scans the cluster that gets the new names. */
    public NewNames list(Cluster target, Pacer pacer) {
        KeySurvey.pages(target, KeyScan.Scope.of(mapping.targets()), pacer, page -> page.forEach(this::offer));
        return this;
    }

    void offer(Key key) {
        if (mapping.back(key) == null) {
            return;
        }
        bySlot[key.slot()]++;
        if (!started.contains(key.slot())) {
            foreign.add(key::toString);
        }
    }

    /** Those that the job has not written. */
    public Examples foreign() {
        return foreign;
    }
}
