package dev.retag.engine.pace;

import dev.retag.engine.redis.wire.ServerInfo;

/**
 * A node's memory against its limit.
 *
 * @param used the bytes that count towards the limit
 * @param limit maxmemory, or 0 for none or unknown
 * @param limited whether it has a limit, or does not say
 * @param machine the memory of its machine, or 0 if unknown
 * @param evicted keys evicted so far, or the most possible if it does not say
 */
public record Memory(long used, long limit, boolean limited, long machine, String policy, long evicted) {
    private static final long LEAST_RESERVE = 2 << 20;

    /** Without used_memory or maxmemory there is no room to measure. A job starts then only if its plan accepts that. */
    public static Memory of(ServerInfo info) {
        return new Memory(
                Math.max(0, info.number("used_memory", 0) - info.number("mem_not_counted_for_evict", 0)),
                info.number("maxmemory", 0),
                info.number("maxmemory", -1) != 0,
                info.number("total_system_memory", 0),
                info.text("maxmemory_policy"),
                info.number("evicted_keys", Long.MAX_VALUE));
    }

    /** Bytes until the node evicts or refuses writes. Without maxmemory, until its machine is full. */
    public long headroom() {
        return ceiling() == 0 ? Long.MAX_VALUE / 2 : ceiling() - used;
    }

    /** A fifth of a machine is left for fragmentation, forks and the system. */
    private long ceiling() {
        return limit > 0 ? limit : machine / 5 * 4;
    }

    /**
     * Bytes that retag may still add. 2% of the limit is left for the application and buffers, and at least 2 MB; but never
     * over a sixteenth, or the keys of a small node could not go back to it.
     */
    public long room() {
        return Math.max(0, headroom() - Math.max(Math.min(LEAST_RESERVE, ceiling() / 16), ceiling() / 50));
    }

    /** Whether reaching the limit deletes keys. */
    public boolean evicts() {
        return limited && !policy.equals("noeviction");
    }

    /** Whether this node may have evicted a key that had, or had not, a deadline. */
    public boolean mayHaveEvicted(boolean expiring) {
        return evicts() && evicted > 0 && (expiring || !policy.startsWith("volatile"));
    }
}
