package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.cluster.Rights;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Source;
import dev.retag.engine.value.types.StreamOutline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tells beforehand what would keep a key from having a shadow, as far as its server shows that. It writes nothing. */
public final class Obstacles {
    /**
     * How long to watch INFO commandstats. A node with no RENAME in this time leaves enough time to compare a stream.
     */
    private static final Duration WATCH_COUNTS = Duration.ofMillis(300);

    private static final int MAX_PENDING = 200_000;

    private record TypeOn(String type, ServerNode node) {}

    private final Cluster cluster;
    private final Map<TypeOn, Optional<String>> known = new HashMap<>();

    public Obstacles(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Why the key cannot have a shadow, as a clause for a message. Its type must be readable in chunks. */
    public Optional<String> of(Key key, String type) {
        ServerNode node = cluster.topology().owner(key.slot());
        return known.computeIfAbsent(new TypeOn(type, node), unused -> onNode(node, key, type))
                .or(() -> type.equals("stream") ? inStream(key) : Optional.empty());
    }

    private Optional<String> onNode(ServerNode node, Key key, String type) {
        boolean monitor = cluster.allows(Right.MONITOR);
        if (!monitor && !type.equals("stream")) {
            return Optional.of("MONITOR or COMMAND INFO is not allowed");
        }
        try (Link link = cluster.open(node)) {
            Set<String> refused = Rights.refusedCommands(link, commands(key, type), List.of());
            if (!refused.isEmpty()) {
                return Optional.of("following it takes " + String.join(", ", refused) + ", which this user lacks");
            }
        }
        if (monitor) {
            return Optional.empty();
        }
        CallCounts counts = new CallCounts();
        CallCounts.Snapshot before = counts.read(cluster, node);
        cluster.stop().sleep(WATCH_COUNTS);
        return counts.read(cluster, node).since(before, StreamRewrites.REPLACERS::contains) == 0
                ? Optional.empty()
                : Optional.of(StreamRewrites.UNPROVEN + ", and MONITOR is not allowed");
    }

    /** The commands that a shadow needs beyond those of a whole copy, for the check of the user's rights. */
    private static List<Command> commands(Key key, String type) {
        return switch (type) {
            case "set" -> List.of(Command.of("SMISMEMBER", key, 0));
            case "zset" ->
                List.of(
                        Command.of("ZMSCORE", key, 0),
                        Command.of("ZREM", key, 0),
                        Command.of("ZRANGE", key, 0, 0),
                        Command.of("ZRANK", key, 0),
                        Command.of("ZSCORE", key, 0));
            case "list" ->
                List.of(
                        Command.of("LPUSH", key, 0),
                        Command.of("LPOS", key, 0),
                        Command.of("LREM", key, 0, 0),
                        Command.of("LINSERT", key, "BEFORE", 0, 0),
                        Command.of("LSET", key, 0, 0));
            case "stream" -> List.of(Command.of("XACK", key, 0, 0), Command.of("XREVRANGE", key, 0, 0));
            default -> List.of();
        };
    }

    private Optional<String> inStream(Key key) {
        try {
            return in(StreamOutline.read(new Source(cluster, key)));
        } catch (Chunks.Changed e) {
            return Optional.empty();
        }
    }

    static Optional<String> in(StreamOutline outline) {
        if (outline.idempotency() != null && outline.idempotency().remembersIds()) {
            return Optional.of("it remembers idempotent producers' ids, which no command lists");
        }
        return outline.groups().stream().mapToLong(StreamOutline.Group::pending).sum() > MAX_PENDING
                ? Optional.of("it has over 200,000 pending entries")
                : Optional.empty();
    }
}
