package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How far one replica has got. Copies are written before a switch, so a replica has them once it reaches an offset that
 * its primary gave after the switch. One loop updates it, and any thread may ask.
 */
final class ReplicaProgress {
    static final long MAX_LAG = SECONDS.toNanos(2);

    /** A primary's place in its replication stream, asked for at this time, under this naming and topology. */
    record Mark(Node primary, Naming naming, int topology, long askedAt, String stream, long offset) {
        /** Null unless the INFO is a primary's. */
        static @Nullable Mark of(Node primary, Naming naming, int topology, long askedAt, String info) {
            Map<String, String> fields = fields(info);
            long offset = number(fields, "master_repl_offset");
            return "master".equals(fields.get("role")) && offset >= 0
                    ? new Mark(primary, naming, topology, askedAt, fields.getOrDefault("master_replid", ""), offset)
                    : null;
        }

        boolean holdsFor(Node owner, Naming current, int currentTopology, long now) {
            return naming.equals(current)
                    && topology == currentTopology
                    && now - askedAt < MAX_LAG
                    && primary.equals(owner);
        }
    }

    private volatile @Nullable Mark reached;

    /** The oldest that it has not reached. A replica that is always a little behind never reaches the newest. */
    private @Nullable Mark awaited;

    boolean asking;

    /** Takes the replica's INFO, which was asked for after the primary had given this mark. */
    void update(Mark newest, String info) {
        Map<String, String> fields = fields(info);
        if (!"up".equals(fields.get("master_link_status")) || !newest.stream.equals(fields.get("master_replid"))) {
            reached = null;
            awaited = null;
            return;
        }
        long offset = number(fields, "slave_repl_offset");
        Mark earlier = awaited;
        if (offset >= newest.offset) {
            reached = newest;
            awaited = null;
        } else if (earlier == null
                || !earlier.stream.equals(newest.stream)
                || !earlier.holdsFor(newest.primary, newest.naming, newest.topology, newest.askedAt)) {
            awaited = newest;
        } else if (offset >= earlier.offset) {
            reached = earlier;
            awaited = newest;
        }
    }

    boolean isCaughtUp(Node primary, Naming naming, int topology, long now) {
        Mark known = reached;
        return known != null && known.holdsFor(primary, naming, topology, now);
    }

    private static Map<String, String> fields(String info) {
        return info.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, second) -> first));
    }

    private static long number(Map<String, String> fields, String name) {
        String value = fields.getOrDefault(name, "");
        return value.matches("\\d{1,18}") ? Long.parseLong(value) : -1;
    }
}
