package dev.retag.engine.sync;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.Monitors;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.monitor.WriteLog;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Names, from MONITOR, the keys that get a command which no invalidation reports, such as XACK. */
public final class SilentWrites implements AutoCloseable {
    /** These change nothing, or raise an invalidation. Every other stream command counts, and every module's. */
    private static final Set<String> HARMLESS =
            Set.of("XADD", "XDEL", "XTRIM", "XLEN", "XRANGE", "XREVRANGE", "XREAD", "XINFO", "XPENDING");

    /** These change nothing unreported in a stream that has no group. */
    private static final Set<String> NEED_A_GROUP =
            Set.of("XREADGROUP", "XACK", "XNACK", "XCLAIM", "XAUTOCLAIM", "XACKDEL", "XDELEX");

    private final Monitors monitors;
    private final List<WriteLog> logs = new ArrayList<>();

    public SilentWrites(Monitors monitors) {
        this.monitors = monitors;
    }

    /** Whether this command, in upper case, can change a key with no invalidation. */
    public static boolean include(String command) {
        return (command.startsWith("X") && !HARMLESS.contains(command)) || command.contains(".");
    }

    /** The same for a stream that has no consumer group. */
    public static boolean includeWithoutGroups(String command) {
        return command.startsWith("X") && include(command) && !NEED_A_GROUP.contains(command);
    }

    /**
     * Whether this server may have {@code XREADGROUP BLOCK ... CLAIM}, which came with Redis 8.4. A consumer that is blocked in
     * it takes over a pending entry once that has been idle long enough, and MONITOR shows nothing then.
     */
    public static boolean mayClaimByTime(ServerInfo server) {
        return server.has("valkey_version")
                ? !server.text("valkey_version").matches("([78]|9\\.[01])\\..*")
                : !server.text("redis_version").matches("([67]|8\\.[0-3])\\..*");
    }

    /**
     * Returns false if that is not allowed.
     *
     * @param words gets every argument of such a command, on the connection's thread
     */
    public boolean watch(Cluster cluster, ServerNode node, Consumer<Key> words) {
        try {
            logs.add(monitors.listen(cluster, node, line -> {
                if (include(line.command())) {
                    IntStream.range(1, line.size()).mapToObj(line::argument).forEach(words);
                }
            }));
            return true;
        } catch (ShadowLost e) {
            return false;
        }
    }

    /** Returns once every such command so far has been reported, or with false if some may not have been. */
    public boolean barrier() {
        try {
            logs.forEach(log -> log.barrier(write -> {}));
            return true;
        } catch (ShadowLost e) {
            return false;
        }
    }

    @Override
    public void close() {
        logs.forEach(WriteLog::close);
    }
}
