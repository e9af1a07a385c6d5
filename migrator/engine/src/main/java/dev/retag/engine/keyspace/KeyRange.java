package dev.retag.engine.keyspace;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.KeyPages;
import dev.retag.engine.redis.cluster.KeyScan;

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
        return all(KeyScan::new);
    }

    /** The same, with the live names from this source. */
    public KeyListing all(KeyPages.Source source) {
        return new KeyLister(
                live,
                slots,
                slots,
                live.isNew() ? KeyLister.Breadth.MOVING_KEYS : KeyLister.Breadth.WHOLE_TAGS,
                source);
    }

    /** The keys that have a live name, and in these slots also those that have only a standby one. */
    public KeyListing liveNamesAndOrphans(SlotSet orphanSlots) {
        return new KeyLister(live, slots, orphanSlots, KeyLister.Breadth.MOVING_KEYS, KeyScan::new);
    }

    public KeyListing liveNames() {
        return liveNamesAndOrphans(SlotSet.NONE);
    }

    /** The keys that have a standby name, and in these slots also those that have only a live one. */
    public KeyListing standbyNamesAndOrphans(SlotSet orphanSlots) {
        return new KeyLister(
                standby(), slots, orphanSlots.intersect(slots), KeyLister.Breadth.MOVING_KEYS, KeyScan::new);
    }

    public KeyListing standbyNames() {
        return standbyNamesAndOrphans(SlotSet.NONE);
    }
}
