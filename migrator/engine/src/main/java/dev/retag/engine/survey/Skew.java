package dev.retag.engine.survey;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.Arrays;
import java.util.List;

/** The fullest primary's data over the mean; 1 is even. */
public final class Skew {
    private static final List<String> NOT_DATA = List.of(
            "used_memory_startup",
            "mem_replication_backlog",
            "mem_clients_slaves",
            "mem_clients_normal",
            "mem_cluster_links",
            "mem_aof_buffer");

    private Skew() {}

    /** The memory that a node's keys take, from INFO memory: what it uses, less its own start and its buffers. */
    public static long data(ServerInfo memory) {
        return Math.max(
                0,
                memory.number("used_memory", 0)
                        - NOT_DATA.stream()
                                .mapToLong(field -> memory.number(field, 0))
                                .sum());
    }

    public static double of(long[] data) {
        double mean = Arrays.stream(data).average().orElse(0);
        return mean <= 0 ? 1 : Arrays.stream(data).max().orElseThrow() / mean;
    }
}
