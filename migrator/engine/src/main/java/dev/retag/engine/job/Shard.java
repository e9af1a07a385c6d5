package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;

/** One of several processes that share the bulk copy. {@code index} counts from 0. */
public record Shard(int index, int count) {
    /** The target slots that this shard writes. */
    public SlotSet slots() {
        return SlotSet.where(slot -> slot % count == index);
    }

    @Override
    public String toString() {
        return index + "/" + count;
    }
}
