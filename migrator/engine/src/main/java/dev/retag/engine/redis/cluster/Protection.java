package dev.retag.engine.redis.cluster;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What keeps a primary's keys through a crash or a lack of memory. A replica does not replace the disk: a primary that
 * restarts within the node timeout loads its own files, and its replicas then copy that.
 *
 * @param replicas whether it has a replica that has not failed
 * @param snapshots whether it has written or loaded a snapshot that no replica's full sync explains
 */
public record Protection(boolean replicas, boolean aof, boolean snapshots, Eviction eviction) {
    /** {@code appendfsync everysec} can be this far behind. */
    private static final long FSYNC_MS = 2_000;

    private static final List<Command> QUESTIONS = List.of(
            ClusterNodes.ASK,
            Command.of("CONFIG", "GET", "save"),
            Command.of("CONFIG", "GET", "repl-diskless-sync"),
            Command.of("INFO", "persistence"),
            Command.of("INFO", "server"),
            Command.of("INFO", "memory"),
            Command.of("INFO", "stats"));

    /** Which keys a node deletes at its memory limit, from the safest to the least safe. */
    public enum Eviction {
        NEVER,
        EXPIRING_KEYS,
        ANY_KEY
    }

    /** The protection that a node may lack, because the operator has accepted that. */
    public enum Excused {
        NOTHING,
        /** A kind of protection that it lacks altogether. */
        WHAT_IT_LACKS,
        /**
         * As {@link #WHAT_IT_LACKS}, and a snapshot if it has no save points: the one it has may be a full sync's, and
         * no other will come.
         */
        NO_SAVE_POINTS
    }

    /**
     * What one primary says of itself.
     *
     * @param config its settings; empty where CONFIG is denied
     */
    record Primary(ServerNode node, boolean replicas, ServerInfo info, Map<String, String> config) {
        Protection protection() {
            return new Protection(replicas, info.text("aof_enabled").equals("1"), takesSnapshots(), eviction());
        }

        boolean hasSavePoints() {
            return !config.getOrDefault("save", "").isEmpty();
        }

        private boolean takesSnapshots() {
            if (!info.has("rdb_saves")) {
                // Redis 6.2 counts no snapshots, and gives its start as the time of the last until it makes one.
                long secondsSinceSave = count("server_time_usec") / 1_000_000 - count("rdb_last_save_time");
                boolean saved = secondsSinceSave < count("uptime_in_seconds") - 2;
                return hasSavePoints() || (saved && (!replicas || fullSyncsToDisk() == 0));
            }
            return (replicas && !hasSavePoints())
                    ? count("rdb_saves") > fullSyncsToDisk()
                    : count("rdb_saves") + count("rdb_last_load_keys_loaded") > 0;
        }

        private long fullSyncsToDisk() {
            return "yes".equals(config.get("repl-diskless-sync")) ? 0 : count("sync_full");
        }

        private Eviction eviction() {
            String policy = info.number("maxmemory", -1) == 0 ? "" : info.text("maxmemory_policy");
            return policy.startsWith("allkeys")
                    ? Eviction.ANY_KEY
                    : policy.startsWith("volatile") ? Eviction.EXPIRING_KEYS : Eviction.NEVER;
        }

        boolean hasOnDisk(long ageMs) {
            if (protection().aof) {
                boolean firstAof = count("aof_rewrite_in_progress") + count("aof_rewrite_scheduled") > 0
                        && count("aof_base_size") == 0;
                return info.text("aof_last_write_status").equals("ok") && !firstAof && ageMs >= FSYNC_MS;
            }
            // A background save holds the keys as they were when it began.
            long began = count("rdb_last_save_time") - Math.max(0, count("rdb_last_bgsave_time_sec"));
            return info.has("server_time_usec") && began * 1000 > count("server_time_usec") / 1000 - ageMs;
        }

        /** A field that is missing shows no protection. */
        private long count(String field) {
            return info.number(field, 0);
        }
    }

    /** The best that any node which serves these slots has. */
    public static Protection of(Cluster cluster, SlotSet slots) {
        return ask(cluster, slots).stream()
                .map(Primary::protection)
                .reduce(new Protection(false, false, false, Eviction.ANY_KEY), Protection::best);
    }

    private Protection best(Protection other) {
        return new Protection(
                replicas || other.replicas,
                aof || other.aof,
                snapshots || other.snapshots,
                eviction.compareTo(other.eviction) < 0 ? eviction : other.eviction);
    }

    private static List<Primary> ask(Cluster cluster, SlotSet slots) {
        List<Primary> primaries = new ArrayList<>();
        cluster.onEach(cluster.topology().primariesOf(slots), node -> QUESTIONS).forEach((node, replies) -> {
            Map<String, String> config = new HashMap<>();
            replies.subList(1, 3).stream()
                    .filter(reply -> !reply.isError())
                    .forEach(reply -> config.putAll(reply.texts()));
            boolean replicas =
                    !ClusterNodes.parse(replies.get(0).text()).replicasOf(node).isEmpty();
            primaries.add(new Primary(node, replicas, ServerInfo.of(replies.subList(3, replies.size())), config));
        });
        return primaries;
    }

    private boolean usesDisk() {
        return aof || snapshots;
    }

    /** For each node of these slots that has less than this, what it lacks. */
    public List<String> lackedBy(Cluster cluster, SlotSet slots) {
        return ask(cluster, slots).stream()
                .flatMap(primary -> lackedBy(primary).stream())
                .toList();
    }

    Optional<String> lackedBy(Primary primary) {
        Protection has = primary.protection();
        if (replicas && !has.replicas) {
            return Optional.of(primary.node() + " has no replica");
        }
        if (aof && !has.aof) {
            return Optional.of(primary.node() + " has no AOF");
        }
        // An empty node has had no reason to save yet.
        if (snapshots && !has.usesDisk() && !primary.hasSavePoints()) {
            return Optional.of(primary.node() + " takes no snapshots");
        }
        return evictsMore(primary);
    }

    private Optional<String> evictsMore(Primary primary) {
        return primary.eviction().compareTo(eviction) > 0
                ? Optional.of(primary.node() + " evicts keys (" + primary.info().text("maxmemory_policy")
                        + ") that their source keeps")
                : Optional.empty();
    }

    /** The same protection, for nodes whose eviction policy does not matter. */
    public Protection allowingEviction() {
        return new Protection(replicas, aof, snapshots, Eviction.ANY_KEY);
    }

    /**
     * Throws {@link TransientFault} unless each node of these slots matches this protection: it has a replica, has on
     * disk what it held {@code ageMs} ago, and evicts no more.
     */
    public void confirmKeptBy(Cluster cluster, SlotSet slots, long ageMs, Excused excused) {
        for (Primary primary : ask(cluster, slots)) {
            reasonToWait(primary, ageMs, excused).ifPresent(reason -> {
                throw TransientFault.change(reason);
            });
        }
    }

    Optional<String> reasonToWait(Primary primary, long ageMs, Excused excused) {
        Protection has = primary.protection();
        ServerNode node = primary.node();
        if (excused == Excused.NOTHING && replicas && !has.replicas) {
            return Optional.of(node + " has no working replica, and the keys had one before; add or repair one, or add"
                    + " weak-target to \"accept\"");
        }
        if (excused == Excused.NOTHING && evictsMore(primary).isPresent()) {
            return evictsMore(primary)
                    .map(fact -> fact + "; change its maxmemory-policy, or add weak-target to \"accept\"");
        }
        if (!usesDisk() || primary.hasOnDisk(ageMs)) {
            return Optional.empty();
        }
        if (has.aof) {
            return Optional.of(node + " has not written the keys to its AOF yet; see INFO persistence");
        }
        String unsaved = node + " has no snapshot that holds the keys yet; ";
        if (excused == Excused.WHAT_IT_LACKS && !has.snapshots) {
            return Optional.empty();
        }
        if (primary.hasSavePoints()) {
            return Optional.of(unsaved + "wait for its next, or run BGSAVE there");
        }
        return excused == Excused.NO_SAVE_POINTS
                ? Optional.empty()
                : Optional.of(unsaved + "run BGSAVE there, or add weak-target to \"accept\" if it need not save");
    }
}
