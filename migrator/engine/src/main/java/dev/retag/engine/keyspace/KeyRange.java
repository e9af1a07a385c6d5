package dev.retag.engine.keyspace;

import dev.retag.client.names.SlotSet;

/**
 * The keys that move to some slots, seen from the side that is live.
 *
 * @param expectedKeys how many there are thought to be, for the progress bar
 */
public record KeyRange(Namespace live, SlotSet slots, long expectedKeys) {
    public Namespace standby() {
        return live.other();
    }

    public KeyRange within(SlotSet others) {
        return new KeyRange(live, slots.intersect(others), expectedKeys);
    }

    /** Every key that exists under either name. */
    public KeyListing all() {
        return new KeyLister(live, slots, slots, !live.isNew());
    }

    public KeyListing liveNames() {
        return new KeyLister(live, slots, SlotSet.NONE, false);
    }

    /** The keys that have a standby name, and in these slots also those that have only a live one. */
    public KeyListing standbyNamesAndOrphans(SlotSet orphanSlots) {
        return new KeyLister(standby(), slots, orphanSlots.intersect(slots), false);
    }

    public KeyListing standbyNames() {
        return new KeyLister(standby(), slots, SlotSet.NONE, false);
    }
}
