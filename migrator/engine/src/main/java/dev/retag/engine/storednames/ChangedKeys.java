package dev.retag.engine.storednames;

import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.cluster.Tracker;
import dev.retag.engine.redis.wire.Node;
import dev.retag.engine.redis.wire.TransientFault;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Which of the live keys have been written. Anything that could hide a write is thrown as a {@link TransientFault}. */
final class ChangedKeys implements AutoCloseable {
    private static final int MOST_WAITING = 200_000;

    private final List<Tracker> trackers = new ArrayList<>();
    private final Set<LiveKeys.Place> changed = ConcurrentHashMap.newKeySet();
    private volatile boolean overflowed;

    static boolean isAllowed(LiveKeys keys) {
        return keys.clusters().all().stream().allMatch(cluster -> cluster.allows(Right.TRACKING));
    }

    /** Listens to these nodes of one part. */
    void follow(LiveKeys.Part part, List<Node> nodes) {
        for (Node node : nodes) {
            trackers.add(Tracker.open(part.cluster(), node, part.prefixes(), key -> {
                if (changed.size() >= MOST_WAITING) {
                    overflowed = true;
                } else if (part.wanted().test(key)) {
                    changed.add(new LiveKeys.Place(key, part.onTarget()));
                }
            }));
        }
    }

    int waiting() {
        return changed.size();
    }

    /** Every key whose write was acknowledged before this call, and not given out by an earlier one. */
    List<LiveKeys.Place> take() {
        Tracker.barrierOf(trackers).pass();
        if (overflowed) {
            throw TransientFault.change("keys changed faster than they could be searched for stored names");
        }
        List<LiveKeys.Place> taken = List.copyOf(changed);
        taken.forEach(changed::remove);
        return taken;
    }

    @Override
    public void close() {
        trackers.forEach(Tracker::close);
    }
}
