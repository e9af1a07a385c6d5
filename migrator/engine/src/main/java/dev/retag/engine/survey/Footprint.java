package dev.retag.engine.survey;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.KeyStats;
import java.util.List;

/** What keys cost a server beyond what MEMORY USAGE reports. */
final class Footprint {
    /** A hash table has one to two 8-byte buckets for each entry. */
    private static final int BUCKET = 12;

    private static final int DEADLINE_ENTRY = 24;
    private static final int SLOT_INDEX_ENTRY = 50;
    private static final int TABLES_OF_A_SLOT = 200;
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

    /**
     * Adds what a server spends on finding keys by slot. Before 7.0 that is an index entry for each key. From 7.4 it is
     * tables for each slot in use, which only a nearly empty node has yet to make.
     */
    static void addSlotIndexes(List<Primary> servers, Moves moves) {
        for (Primary server : servers) {
            ServerVersion version = ServerVersion.of(server.info());
            long perKey = version.release() < 700 ? SLOT_INDEX_ENTRY : 0;
            long perSlot =
                    version.release() >= 704 && server.keys() < server.slots().size() ? TABLES_OF_A_SLOT : 0;
            server.slots().stream().forEach(slot -> {
                if (server.source()) {
                    moves.leave(slot, 0, perKey * moves.keysFrom[slot]);
                }
                if (server.target() && moves.keysTo[slot] > 0) {
                    moves.arrive(slot, 0, perKey * moves.keysTo[slot] + perSlot);
                }
            });
        }
    }

    /** The most that the receipts of one slot's keys take. */
    static long receipts(long keys) {
        return keys == 0 ? 0 : RECEIPTS_OF_A_SLOT + keys * RECEIPT;
    }
}
