package dev.retag.engine.plan;

import dev.retag.client.names.Key;
import dev.retag.engine.cluster.KeyStats;

/** What keys cost a server beyond what MEMORY USAGE reports. */
final class Footprint {
    /** A hash table has one to two 8-byte buckets for each entry. */
    private static final int BUCKET = 12;

    private static final int DEADLINE_ENTRY = 24;
    private static final int RECEIPT = 64;
    private static final int RECEIPTS_OF_A_SLOT = 160;

    private Footprint() {}

    /** The memory that deleting the old key gives back. Tables shrink late, so their buckets are not counted. */
    static long freed(KeyStats stats) {
        return stats.bytes() + (stats.expires() ? DEADLINE_ENTRY : 0);
    }

    /** The memory that the copy takes. */
    static long added(KeyStats stats, Key old, Key renamed) {
        return freed(stats) + renamed.length() - old.length() + (stats.expires() ? 2 * BUCKET : BUCKET);
    }

    /** The most that the receipts of one slot's keys take. */
    static long receipts(long keys) {
        return keys == 0 ? 0 : RECEIPTS_OF_A_SLOT + keys * RECEIPT;
    }
}
