package dev.retag.engine.survey;

import dev.retag.client.names.Slots;
import java.util.Arrays;

/** How many keys and bytes leave each slot, and how many arrive in each. */
public final class Moves {
    final long[] keysFrom = new long[Slots.COUNT];
    final long[] bytesFrom = new long[Slots.COUNT];
    final long[] keysTo = new long[Slots.COUNT];
    final long[] bytesTo = new long[Slots.COUNT];

    void leave(int slot, long keys, long bytes) {
        keysFrom[slot] += keys;
        bytesFrom[slot] += bytes;
    }

    void arrive(int slot, long keys, long bytes) {
        keysTo[slot] += keys;
        bytesTo[slot] += bytes;
    }

    public long keys() {
        return Arrays.stream(keysFrom).sum();
    }

    /** Whether this primary gives or gets any key. */
    public boolean involve(Primary server) {
        return server.leaving(keysFrom) + server.arriving(keysTo) > 0;
    }

    /** The same moves, less the share of each slot's keys whose new names exist, and so take their memory already. */
    Moves withoutExisting(long[] existingBySlot) {
        Moves rest = new Moves();
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            long missing = Math.max(0, keysTo[slot] - existingBySlot[slot]);
            rest.leave(slot, keysFrom[slot], bytesFrom[slot]);
            rest.arrive(slot, missing, missing == 0 ? 0 : Math.round((double) bytesTo[slot] * missing / keysTo[slot]));
        }
        return rest;
    }
}
