package dev.retag.engine.check.layout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What an idle Redisson application leaves behind if it has only plain objects, locks and transactions. Its key names
 * show nothing then, since a lock's keys last only while it is held, and its connections give no library name.
 */
public record RedissonSigns(Cluster cluster) {
    /** The SHAs of the scripts that take each kind of lock, in Redisson 3.17 to 4.8. A transaction takes locks too. */
    private static final List<String> LOCK_SCRIPTS = List.of(
            "149c5a8bf18676fd99e9e6e24923bd64d9b62f94", // lock
            "dad0f8d619e548e04f21fb48d50be5034df3adae", // lock in 3.17, and spin lock
            "95553a6ff11176c18e71344e89d116b06fd6f753", // read lock
            "6306ba3bf1f563b284bed52d305fce615c6664d9", // write lock
            "8f6ed299ffd259f0539c20f89253998c0777ea75", // fair lock
            "929defe0321e0a4c943b4244951d3a730b6eaabc", // fair lock in 3.37
            "762bfafa6be221431a0b668685dd15c926483619", // fair lock up to 3.23
            "c7dc9d189c1715465a31a06ddbc008585e0c20be"); // semaphore

    /** How Kryo, the default codec, writes a short string, a long one, and an object after the name of its class. */
    private static final Pattern KRYO =
            Pattern.compile("\\x03[ -~]{2,31}[\\xa0-\\xfe]\\z|\\x03[\\xc0-\\xff][\\x00-\\x7f][ -~]{16}"
                    + "|\\x01\\x00(?:[\\x80-\\xff][\\x00-\\x7f]?)?[a-z]++\\.[\\w.$]{3}");

    private static final int LAST_BYTE_READ = 63;
    private static final long LARGEST_COLLECTION = 1 << 20;

    /** Whether a node of these keys has a lock's script in its cache, which lasts until it restarts. */
    public boolean hasTakenLocks(List<Key> keys) {
        Command ask = Command.of("SCRIPT", "EXISTS");
        LOCK_SCRIPTS.forEach(ask::add);
        SlotSet slots = SlotSet.of(keys.stream().mapToInt(Key::slot).toArray());
        return cluster.retrying(() -> cluster.topology().primariesOf(slots).stream()
                .map(node -> cluster.on(node).callAll(List.of(ask)).get(0))
                .anyMatch(reply -> reply.isList() && reply.items().stream().anyMatch(cached -> cached.number() == 1)));
    }

    /** Whether one of these keys starts with something that Redisson's default codec has written. */
    public boolean hasEncoded(List<Key> keys) {
        List<KeyStats> stats = KeyStats.read(cluster, keys);
        List<Command> reads = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Key key = keys.get(i);
            String type = stats.get(i).type();
            switch (type.equals("string") || stats.get(i).bytes() <= LARGEST_COLLECTION ? type : "") {
                case "string" -> reads.add(Command.of("GETRANGE", key, 0, LAST_BYTE_READ));
                case "list" -> reads.add(Command.of("LRANGE", key, 0, 0));
                case "hash" -> reads.add(Command.of("HSCAN", key, 0, "COUNT", 1));
                case "set" -> reads.add(Command.of("SSCAN", key, 0, "COUNT", 1));
                case "zset" -> reads.add(Command.of("ZSCAN", key, 0, "COUNT", 1));
                default -> {}
            }
        }
        return cluster.callAll(reads).stream().anyMatch(RedissonSigns::holdsKryo);
    }

    private static boolean holdsKryo(ServerReply reply) {
        return reply.isList()
                ? reply.items().stream().anyMatch(RedissonSigns::holdsKryo)
                : !reply.isError()
                        && !reply.isNil()
                        && KRYO.matcher(new String(reply.bytes(), ISO_8859_1)).lookingAt();
    }
}
