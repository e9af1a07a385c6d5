package dev.retag.engine.reconcile;

import dev.retag.client.names.Key;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.List;
import java.util.stream.IntStream;

/** Some conflicts in full, and how many there are. */
public record Conflicts(long count, List<Conflict> listed) {
    public static final int MAX_LISTED = 1_000;
    public static final Conflicts NONE = new Conflicts(0, List.of());

    /** Looks up the type, size and deadline of both names. */
    public static Conflicts describe(Namespace anySide, BoundedKeySet keys) {
        return describe(anySide, keys.first(MAX_LISTED), keys.count());
    }

    public static Conflicts describe(Namespace anySide, List<NamePair> pairs, long count) {
        Namespace oldSide = anySide.isNew() ? anySide.other() : anySide;
        List<Conflict.Side> olds = describe(oldSide, pairs);
        List<Conflict.Side> news = describe(oldSide.other(), pairs);
        return new Conflicts(
                count,
                IntStream.range(0, pairs.size())
                        .mapToObj(i -> new Conflict(olds.get(i), news.get(i)))
                        .toList());
    }

    private static List<Conflict.Side> describe(Namespace side, List<NamePair> pairs) {
        Cluster cluster = side.cluster();
        List<Key> names = side.names(pairs);
        List<KeyStats> stats = KeyStats.read(cluster, names);
        List<ServerReply> deadlines = cluster.callAll(
                names.stream().map(name -> Dump.deadlineOf(cluster, name)).toList());
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Conflict.Side(
                        names.get(i).toString(),
                        stats.get(i).type(),
                        stats.get(i).bytes(),
                        Math.max(0, deadlines.get(i).number())))
                .toList();
    }
}
