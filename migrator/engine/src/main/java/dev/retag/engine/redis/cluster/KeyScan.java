package dev.retag.engine.redis.cluster;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lists key names, node by node. Every key that exists throughout is listed at least once. After a restart or a
 * failover a SCAN cursor silently misses keys, so the scan throws {@link TransientFault} if the servers change under
 * it.
 */
public final class KeyScan implements KeyPages {
    private static final int SMALLEST_PAGE = 500;
    private static final int LARGEST_PAGE = 2_000;
    private static final int PAGE_BYTES = 512 << 10;
    private static final long CONFIRM_EVERY = TimeUnit.MILLISECONDS.toNanos(500);

    /**
     * What to list: a superset of the wanted names.
     *
     * @param glob for SCAN MATCH
     * @param slots only the nodes that serve these are asked
     */
    public record Scope(Key glob, SlotSet slots) {
        public static final Scope ALL = new Scope(Key.of("*"), SlotSet.ALL);

        /** Names that match any of the patterns. */
        public static Scope of(List<KeyPattern> patterns) {
            return new Scope(cover(patterns.stream().map(KeyPattern::glob).toList()), slotsOf(patterns));
        }

        /** Names that share a tag with a match of any of the patterns. */
        public static Scope tagsOf(List<KeyPattern> patterns) {
            return new Scope(cover(patterns.stream().map(KeyPattern::tagGlob).toList()), slotsOf(patterns));
        }

        public Scope within(SlotSet wanted) {
            return new Scope(glob, slots.intersect(wanted));
        }

        /** The same nodes, asked for the other's names as well. Its cursor is good for this narrower scope. */
        public Scope alsoMatching(Scope other) {
            return new Scope(cover(List.of(glob.bytes(), other.glob.bytes())), slots);
        }

        private static SlotSet slotsOf(List<KeyPattern> patterns) {
            return patterns.stream().allMatch(pattern -> pattern.slot().isPresent())
                    ? SlotSet.of(patterns.stream()
                            .mapToInt(pattern -> pattern.slot().orElseThrow())
                            .toArray())
                    : SlotSet.ALL;
        }

        /** One glob for all, so that many rules still cost one scan: their common start, then anything. */
        private static Key cover(List<byte[]> globs) {
            byte[] first = globs.get(0);
            int common = globs.stream()
                    .mapToInt(glob -> Arrays.mismatch(first, glob))
                    .filter(at -> at >= 0)
                    .min()
                    .orElse(-1);
            if (common < 0) {
                return Key.of(first);
            }
            int end = 0;
            while (end < common && first[end] != '[' && (first[end] != '\\' || end + 1 < common)) {
                end += first[end] == '\\' ? 2 : 1;
            }
            byte[] glob = Arrays.copyOf(first, end + 1);
            glob[end] = '*';
            return Key.of(glob);
        }
    }

    private final Cluster cluster;
    private final Scope scope;
    private final TopologyStamp stamp;
    private final boolean resumed;
    private final IntSupplier pageKeys;

    /** For SCAN TYPE, or empty for keys of every type. */
    private String type = "";

    /** How many names fit {@link #PAGE_BYTES}, going by the length of the last page's. */
    private long fitting;

    private int node;
    private String cursor = "0";
    private long confirmedAt = System.nanoTime();
    private @Nullable Supplier<List<ServerReply>> ahead;

    /** Goes on from a {@link #position()} if the same servers still hold the same slots, else starts over. */
    public KeyScan(Cluster cluster, Scope scope, String position) {
        this(cluster, scope, position, () -> SMALLEST_PAGE);
    }

    /** As above, with a larger SCAN COUNT while the pace allows it. */
    public KeyScan(Cluster cluster, Scope scope, String position, IntSupplier pageKeys) {
        this.pageKeys = pageKeys;
        this.cluster = cluster;
        this.scope = scope;
        this.stamp = TopologyStamp.of(cluster, scope.slots());
        String[] parts = position.split(" ", -1);
        this.resumed = parts[0].equals(stamp.digest());
        if (resumed) {
            node = Integer.parseInt(parts[1]);
            cursor = parts[2];
        }
    }

    public static void each(Cluster cluster, Scope scope, Consumer<List<Key>> page) {
        eachOfType(cluster, scope, "", keys -> {
            if (!keys.isEmpty()) {
                page.accept(keys);
            }
        });
    }

    /** The server filters by type, so other keys cost only its own scan. Pages may be empty. */
    public static void eachOfType(Cluster cluster, Scope scope, String type, Consumer<List<Key>> page) {
        try (KeyScan scan = new KeyScan(cluster, scope, "")) {
            scan.type = type;
            for (List<Key> keys = scan.next(); keys != null; keys = scan.next()) {
                page.accept(keys);
            }
        }
    }

    @Override
    public boolean resumed() {
        return resumed;
    }

    @Override
    public @Nullable List<Key> next() {
        cluster.stop().check();
        if (node == stamp.nodes().size()) {
            confirm();
            return null;
        }
        if (System.nanoTime() - confirmedAt > CONFIRM_EVERY) {
            confirm();
        }
        Supplier<List<ServerReply>> asked = ahead != null ? ahead : ask();
        ahead = null;
        List<ServerReply> reply = asked.get().get(0).items();
        cursor = reply.get(0).text();
        List<ServerReply> names = reply.get(1).items();
        List<Key> keys = new ArrayList<>(names.size());
        long bytes = 1;
        for (ServerReply name : names) {
            keys.add(Key.of(name.bytes()));
            bytes += name.bytes().length;
        }
        fitting = Math.min(LARGEST_PAGE, (long) keys.size() * PAGE_BYTES / bytes);
        if (cursor.equals("0")) {
            node++;
        } else {
            ahead = ask();
        }
        return keys;
    }

    @Override
    public String position() {
        confirm();
        return unconfirmedPosition();
    }

    /** The same with no round trip, for a caller that uses it only once the scan has ended well. */
    public String unconfirmedPosition() {
        return stamp.digest() + " " + node + " " + cursor;
    }

    private Supplier<List<ServerReply>> ask() {
        long count = Math.max(SMALLEST_PAGE, Math.min(fitting, pageKeys.getAsInt()));
        Command scan = Command.of("SCAN", cursor, "MATCH", scope.glob().bytes(), "COUNT", count);
        return cluster.send(
                stamp.nodes().get(node),
                List.of(type.isEmpty() ? scan : scan.add("TYPE").add(type)));
    }

    private void confirm() {
        stamp.confirm(cluster);
        confirmedAt = System.nanoTime();
    }

    /** Collects the page that was asked for ahead, which frees its connection. */
    @Override
    public void close() {
        try {
            if (ahead != null) {
                var unused = ahead.get();
            }
        } catch (TransientFault e) {
            // Its connection is closed already, and nobody wants the page.
        }
    }
}
