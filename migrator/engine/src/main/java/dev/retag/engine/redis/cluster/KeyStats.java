package dev.retag.engine.redis.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What can be learnt about a key without reading its value.
 *
 * @param type as TYPE gives it; "none" if the key is gone
 * @param bytes MEMORY USAGE, or an estimate from the length where that is not allowed
 */
public record KeyStats(String type, long bytes, boolean expires) {
    private static final byte[] MEMORY = "MEMORY".getBytes(US_ASCII);
    private static final byte[] USAGE = "USAGE".getBytes(US_ASCII);
    private static final byte[] SAMPLES = "SAMPLES".getBytes(US_ASCII);
    private static final byte[] SAMPLED_ELEMENTS = "64".getBytes(US_ASCII);
    private static final byte[] EVERY_ELEMENT = "0".getBytes(US_ASCII);

    /** A key with more elements than are sampled takes at least this many bytes. */
    private static final long LEAST_SAMPLED = 1 << 10;

    private static final Script DUMP_SIZE = Script.load(KeyStats.class, "size.lua");
    private static final Set<String> COLLECTIONS = Set.of("list", "set", "zset", "hash", "stream");
    private static final int KEY_OVERHEAD = 56;
    private static final int ELEMENT_GUESS = 64;
    public static final Map<String, String> LENGTH_COMMANDS = Map.of(
            "string", "STRLEN", "list", "LLEN", "set", "SCARD", "zset", "ZCARD", "hash", "HLEN", "stream", "XLEN");

    public static List<KeyStats> read(Cluster cluster, List<Key> keys) {
        long[] sizes = sizes(cluster, keys);
        List<Command> commands = new ArrayList<>(2 * keys.size());
        for (Key key : keys) {
            commands.add(Command.of("TYPE", key));
            commands.add(Command.of("PTTL", key));
        }
        List<ServerReply> replies = cluster.callAll(commands);
        List<KeyStats> stats = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            String type = replies.get(2 * i).text();
            stats.add(new KeyStats(
                    type,
                    type.equals("none") ? 0 : sizes[i],
                    replies.get(2 * i + 1).number() >= 0));
        }
        return stats;
    }

    /**
     * The bytes that each key takes in memory; 0 only if it is absent. Up to {@link Dump#BIG}, no element goes unseen:
     * a sample would miss one huge field among small ones.
     */
    public static long[] sizes(Cluster cluster, List<Key> keys) {
        if (!cluster.allows(Right.MEMORY)) {
            return estimates(cluster, keys);
        }
        List<Command> commands = new ArrayList<>(keys.size());
        for (Key key : keys) {
            commands.add(usage(key, SAMPLED_ELEMENTS));
        }
        List<ServerReply> replies = cluster.callAll(commands);
        long[] sizes = new long[keys.size()];
        for (int i = 0; i < sizes.length; i++) {
            sizes[i] = replies.get(i).isNil() ? 0 : Math.max(1, replies.get(i).number());
        }
        measure(cluster, sizes, i -> sizes[i] >= LEAST_SAMPLED ? usage(keys.get(i), EVERY_ELEMENT) : null);
        return sizes;
    }

    private static Command usage(Key key, byte[] samples) {
        return new Command(null, 5).add(MEMORY).add(USAGE).add(key).add(SAMPLES).add(samples);
    }

    /** Measures again, exactly, the keys that seemed small in a sample, in pipelines that bound a server's work. */
    private static void measure(Cluster cluster, long[] sizes, IntFunction<@Nullable Command> closerLook) {
        for (int next = 0; next < sizes.length; ) {
            List<Command> commands = new ArrayList<>();
            List<Integer> places = new ArrayList<>();
            for (long bytes = 0; next < sizes.length && bytes < 2 * Dump.BIG; next++) {
                Command command = sizes[next] <= Dump.BIG ? closerLook.apply(next) : null;
                if (command != null) {
                    commands.add(command);
                    places.add(next);
                    bytes += sizes[next];
                }
            }
            List<ServerReply> replies = cluster.callAll(commands);
            for (int i = 0; i < replies.size(); i++) {
                ServerReply reply = replies.get(i);
                if (!reply.isNil() && !reply.isError("NOPERM")) {
                    sizes[places.get(i)] = Math.max(sizes[places.get(i)], reply.number());
                }
            }
        }
    }

    private static long[] estimates(Cluster cluster, List<Key> keys) {
        List<ServerReply> types = cluster.callAll(
                keys.stream().map(key -> Command.of("TYPE", key)).toList());
        List<ServerReply> lengths = cluster.callAll(IntStream.range(0, keys.size())
                .mapToObj(i ->
                        Command.of(LENGTH_COMMANDS.getOrDefault(types.get(i).text(), "EXISTS"), keys.get(i)))
                .toList());
        long[] sizes = new long[keys.size()];
        for (int i = 0; i < sizes.length; i++) {
            String type = types.get(i).text();
            long length =
                    lengths.get(i).isError("WRONGTYPE") ? 1 : lengths.get(i).number();
            long value = type.equals("string") ? length : length * ELEMENT_GUESS;
            sizes[i] = type.equals("none") ? 0 : KEY_OVERHEAD + keys.get(i).length() + value;
        }
        measure(
                cluster,
                sizes,
                i -> COLLECTIONS.contains(types.get(i).text()) ? DUMP_SIZE.on(List.of(keys.get(i))) : null);
        return sizes;
    }
}
