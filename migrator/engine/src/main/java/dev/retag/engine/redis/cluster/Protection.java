package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Info;
import dev.retag.engine.redis.wire.Node;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What would bring a primary's keys back after a crash.
 *
 * @param replicas whether it has a replica that has not failed
 * @param snapshots whether it has written or loaded one. A full sync does that too, so it counts only without replicas
 */
public record Protection(boolean replicas, boolean aof, boolean snapshots) {
    public static final Protection NONE = new Protection(false, false, false);

    /** {@code appendfsync everysec} can be this far behind. */
    private static final long FSYNC_MS = 2_000;

    private static final List<Command> QUESTIONS =
            List.of(ClusterNodes.ASK, Command.of("INFO", "persistence"), Command.of("INFO", "server"));

    /** What a node need not be waited for. */
    public enum Excused {
        NOTHING,
        /** A kind of protection that it lacks altogether. */
        WHAT_IT_LACKS,
        /** That, and a snapshot if it has no save points: the one it has may be a full sync's, and no other will come. */
        NO_SAVE_POINTS
    }

    /** The best that any node which serves these slots has. */
    public static Protection of(Cluster cluster, SlotSet slots) {
        return ask(cluster, slots).entrySet().stream()
                .map(answer -> of(answer.getKey(), answer.getValue()))
                .reduce(
                        NONE,
                        (one, other) -> new Protection(
                                one.replicas || other.replicas,
                                one.aof || other.aof,
                                one.snapshots || other.snapshots));
    }

    private static Map<Node, List<Reply>> ask(Cluster cluster, SlotSet slots) {
        return cluster.onEach(cluster.topology().primariesOf(slots), node -> QUESTIONS);
    }

    private static Protection of(Node node, List<Reply> replies) {
        Info info = Info.of(replies.subList(1, 3));
        boolean replicas =
                !ClusterNodes.parse(replies.get(0).text()).replicasOf(node).isEmpty();
        // Redis 6.2 counts no snapshots, and gives its start as the time of the last until it makes one.
        boolean saved = info.text("rdb_saves").isEmpty()
                ? secondsSinceSave(info) < count(info, "uptime_in_seconds") - 2
                : count(info, "rdb_saves") + count(info, "rdb_last_load_keys_loaded") > 0;
        return new Protection(replicas, info.text("aof_enabled").equals("1"), saved && !replicas);
    }

    /** For each node of these slots that has less than this, what it lacks. */
    public List<String> lackedBy(Cluster cluster, SlotSet slots) {
        List<String> lacks = new ArrayList<>();
        ask(cluster, slots).forEach((node, replies) -> {
            Protection has = of(node, replies);
            if (replicas && !has.replicas) {
                lacks.add(node + " has no replica");
            } else if (aof && !has.aof) {
                lacks.add(node + " has no AOF");
            } else if (snapshots && has.equals(NONE) && !hasSavePoints(cluster, node)) {
                lacks.add(node + " takes no snapshots");
            }
        });
        return lacks;
    }

    /** An empty node has had no reason to save yet. */
    private static boolean hasSavePoints(Cluster cluster, Node node) {
        Reply setting = cluster.on(node)
                .callAll(List.of(Command.of("CONFIG", "GET", "save")))
                .get(0);
        return !setting.isError() && !setting.texts().getOrDefault("save", "").isEmpty();
    }

    /**
     * Throws {@link TransientFault} unless each node of these slots has a replica or, if this protection needs none, has
     * on disk what it held {@code ageMs} ago.
     */
    public void confirmKeptBy(Cluster cluster, SlotSet slots, long ageMs, Excused excused) {
        if (equals(NONE)) {
            return;
        }
        ask(cluster, slots).forEach((node, replies) -> {
            Protection has = of(node, replies);
            if (has.replicas || (excused != Excused.NOTHING && has.equals(NONE))) {
                return;
            }
            if (replicas && excused == Excused.NOTHING) {
                throw TransientFault.change(node + " has no working replica, and the keys had one before; add or"
                        + " repair one, or add weak-target to \"accept\"");
            }
            if (!(aof || snapshots) || isOnDisk(Info.of(replies.subList(1, 3)), ageMs)) {
                return;
            }
            if (has.aof) {
                throw TransientFault.change(node + " has not written the keys to its AOF yet; see INFO persistence");
            }
            String unsaved = node + " has no snapshot that holds the keys yet; ";
            if (hasSavePoints(cluster, node)) {
                throw TransientFault.change(unsaved + "wait for its next, or run BGSAVE there");
            }
            if (excused != Excused.NO_SAVE_POINTS) {
                throw TransientFault.change(
                        unsaved + "run BGSAVE there, or add weak-target to \"accept\" if it need not save");
            }
        });
    }

    private static boolean isOnDisk(Info info, long ageMs) {
        boolean firstAof = count(info, "aof_rewrite_in_progress") + count(info, "aof_rewrite_scheduled") > 0
                && count(info, "aof_base_size") == 0;
        if (info.text("aof_enabled").equals("1")) {
            return info.text("aof_last_write_status").equals("ok") && !firstAof && ageMs >= FSYNC_MS;
        }
        // A background save holds the keys as they were when it began.
        long began = count(info, "rdb_last_save_time") - Math.max(0, count(info, "rdb_last_bgsave_time_sec"));
        return info.has("server_time_usec") && began * 1000 > count(info, "server_time_usec") / 1000 - ageMs;
    }

    private static long secondsSinceSave(Info info) {
        return count(info, "server_time_usec") / 1_000_000 - count(info, "rdb_last_save_time");
    }

    /** A field that is missing shows no protection. */
    private static long count(Info info, String field) {
        return info.number(field, 0);
    }
}
