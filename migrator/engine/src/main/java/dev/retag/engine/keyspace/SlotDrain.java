package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lists the keys of a slot for a caller that deletes them, by CLUSTER GETKEYSINSLOT. Before Redis 7.4 that follows an
 * index, in which keys that were created together stand together, so deleting in its order spares the server most of
 * the cache misses of SCAN's, and half its time. It has no cursor: each reply starts again with the keys that stay,
 * and with those that are still being deleted.
 */
final class SlotDrain {
    private static final int SMALLEST_PAGE = 500;
    private static final int LARGEST_PAGE = 8_000;
    private static final int PAGE_BYTES = 512 << 10;

    /** With more keys than this that stay, listing them again and again would cost more than a scan. */
    private static final int MAX_STAYING = 2_000;

    /** New keys come first, so an application that adds them fast enough could hide the others for ever. */
    private static final int MAX_IDLE_PAGES = 8;

    /**
     * Deletes keys in the background, so that the node has work while the next page is read. That saves about 3% of a
     * cleanup beside the node.
     */
    interface Deleter {
        /** Starts to delete those of these keys that are to go, and returns whether there were any. */
        boolean start(List<Key> page);

        /** How many keys it has started on and not finished. */
        int underWay();

        void await();
    }

    private final Commands node;
    private final int slot;
    private Set<Key> listed = Set.of();
    private int staying;
    private long fitting = SMALLEST_PAGE;
    private boolean complete;

    SlotDrain(Commands node, int slot) {
        this.node = node;
        this.slot = slot;
    }

    /**
     * Hands over one page at a time. The caller must await the deleter, and then confirm that the slot has stayed on its
     * node.
     *
     * @return whether every key that is still in the slot has been handed over. If not, a scan must list the rest
     */
    static boolean each(Cluster cluster, int slot, IntSupplier pageKeys, Deleter deleter) {
        ServerNode node = cluster.topology().owner(slot);
        Commands unlessStopped = commands -> {
            cluster.stop().check();
            return cluster.on(node).callAll(commands);
        };
        return hasSlotIndex(cluster.info(node, "server")) && new SlotDrain(unlessStopped, slot).each(pageKeys, deleter);
    }

    boolean each(IntSupplier pageKeys, Deleter deleter) {
        for (int idle = 0; !complete && staying <= Math.min(MAX_STAYING, fitting) && idle < MAX_IDLE_PAGES; ) {
            List<Key> fresh = next(pageKeys.getAsInt(), deleter.underWay());
            if (fresh == null) {
                return false;
            }
            if (deleter.start(fresh)) {
                idle = 0;
            } else {
                // With nothing under way, the next reply shows exactly how many keys stay.
                deleter.await();
                idle++;
            }
        }
        return complete;
    }

    /** Later servers walk the slot's hash table from its start, past all the buckets that have been emptied. */
    private static boolean hasSlotIndex(ServerInfo server) {
        return !server.has("valkey_version") && server.text("redis_version").matches("(6\\.2|7\\.[02])\\..*");
    }

    /** The keys that the last reply did not have, or null if the command is denied. */
    private @Nullable List<Key> next(int wanted, int underWay) {
        long count = staying + Math.min(fitting, underWay) + Math.min(fitting, Math.max(SMALLEST_PAGE, wanted));
        ServerReply reply = node.callAll(List.of(Command.of("CLUSTER", "GETKEYSINSLOT", slot, count)))
                .get(0);
        if (reply.isError()) {
            return null;
        }
        Set<Key> before = listed;
        List<Key> fresh = new ArrayList<>(reply.items().size());
        listed = new HashSet<>(2 * reply.items().size());
        long bytes = 1;
        for (ServerReply name : reply.items()) {
            Key key = Key.of(name.bytes());
            bytes += key.length();
            if (listed.add(key) && !before.contains(key)) {
                fresh.add(key);
            }
        }
        staying = Math.max(0, listed.size() - fresh.size() - underWay);
        fitting = Math.max(1, Math.min(LARGEST_PAGE, (long) listed.size() * PAGE_BYTES / bytes));
        complete = reply.items().size() < count;
        return fresh;
    }
}
