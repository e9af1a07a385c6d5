package dev.retag.proxy.exec;

import dev.retag.client.names.Key;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * When a client's command may be sent beside those that are running. Keys that shared a slot were served in order. Once
 * they are on two nodes, only waiting for the earlier command keeps that so. Reads may always overtake reads.
 */
final class Order {
    private record Guard(Attempt by, Object kind) {}

    private final boolean ordered;
    private final List<NodeConnection> used = new ArrayList<>(1);
    private @Nullable Map<Key, Guard> guards;

    /** How many split reads are running on each key. One that proves large reads its keys again. */
    private @Nullable Map<Key, Integer> splitReads;

    private boolean anySpread;
    private boolean anyStrict;
    private boolean anyWrites;
    private int topology;

    Order(boolean ordered) {
        this.ordered = ordered;
    }

    boolean hasWrites() {
        return anyWrites;
    }

    /** Nothing is running. */
    void reset(int topologyStamp) {
        used.clear();
        guards = null;
        splitReads = null;
        anySpread = false;
        anyStrict = false;
        anyWrites = false;
        topology = topologyStamp;
    }

    /**
     * Whether it may go now, and if so notes that it does.
     *
     * @param to null if it is spread over several connections
     */
    boolean takeTurn(
            Attempt call, Placement keys, @Nullable NodeConnection to, int topologyStamp, Collection<Call> earlier) {
        boolean writes = call.submission.writes();
        // A read on a replica must not see a write that was sent after it.
        boolean strict = isStrict(keys) || call.isOnReplica();
        boolean sameWay = !anySpread
                && (used.isEmpty() || (used.size() == 1 && used.get(0).equals(to)));
        // After a slot has changed its owner, an earlier command may be about to be redirected.
        if (!sameWay
                && (anyWrites || writes)
                && (anyStrict || strict || topology != topologyStamp || takesAnotherWay(to))) {
            return false;
        }
        Object guard = to == null ? call : call.submission.guard(keys);
        if (isGuarded(keys, guard, writes) || (to == null && sharesKeys(keys, writes, earlier))) {
            return false;
        }
        if (to == null && !writes) {
            countSplitRead(keys.all(), 1);
        } else if (guard != null) {
            guards = guards == null ? new HashMap<>() : guards;
            for (Location key : keys.all()) {
                guards.put(key.asked(), new Guard(call, guard));
            }
        }
        if (to != null && !used.contains(to)) {
            used.add(to);
        }
        anySpread |= to == null;
        anyStrict |= strict;
        anyWrites |= writes;
        return true;
    }

    /** A command with no key is kept in order too: a PUBLISH must not overtake the write that it announces. */
    private boolean isStrict(Placement keys) {
        for (int i = 0; i < keys.size() && ordered; i++) {
            JobNames job = keys.get(i).job();
            if (job != null && keys.get(i).isRenamed() && !job.relaxations().unordered()) {
                return true;
            }
        }
        return keys.size() == 0;
    }

    /** Two connections to one node keep no order between them. */
    private boolean takesAnotherWay(@Nullable NodeConnection to) {
        for (NodeConnection other : used) {
            if (to != null && !other.equals(to) && other.node().equals(to.node())) {
                return true;
            }
        }
        return false;
    }

    private void countSplitRead(List<Location> keys, int by) {
        splitReads = splitReads == null ? new HashMap<>() : splitReads;
        for (Location key : keys) {
            splitReads.merge(key.asked(), by, (was, more) -> was + more == 0 ? null : was + more);
        }
    }

    private boolean isGuarded(Placement keys, @Nullable Object kind, boolean writes) {
        for (int i = 0; writes && splitReads != null && i < keys.size(); i++) {
            if (splitReads.containsKey(keys.get(i).asked())) {
                return true;
            }
        }
        for (int i = 0; guards != null && i < keys.size(); i++) {
            Guard guard = guards.get(keys.get(i).asked());
            if (guard != null
                    && guard.by.state == Call.State.RUNNING
                    && !guard.kind.equals(kind)
                    && (writes || guard.by.submission.writes())) {
                return true;
            }
        }
        return false;
    }

    private static boolean sharesKeys(Placement keys, boolean writes, Collection<Call> earlier) {
        if (earlier.size() <= 1) {
            return false;
        }
        Set<Key> names = keys.all().stream().map(Location::asked).collect(Collectors.toSet());
        return earlier.stream()
                .anyMatch(call -> call.state == Call.State.RUNNING
                        && call instanceof Attempt other
                        && (writes || other.submission.writes())
                        && other.keys().stream().anyMatch(key -> names.contains(key.asked())));
    }

    void onEnd(Attempt call) {
        if (call.isSpread() && !call.submission.writes()) {
            countSplitRead(call.keys(), -1);
        }
        for (int i = 0; guards != null && i < call.keys().size(); i++) {
            guards.computeIfPresent(call.keys().get(i).asked(), (key, guard) -> guard.by.equals(call) ? null : guard);
        }
    }

    /**
     * Fails the calls that were turned away while a later one on the same key ran. Sent again, an earlier write would
     * replace a later one.
     */
    static void markOvertaken(Iterator<Call> lastFirst) {
        Map<Key, Boolean> written = new HashMap<>();
        while (lastFirst.hasNext()) {
            if (lastFirst.next() instanceof Attempt call) {
                for (Location key : call.keys()) {
                    if (call.ran) {
                        written.merge(key.live(), call.submission.writes(), Boolean::logicalOr);
                    } else if (written.containsKey(key.live())) {
                        call.overtaken |= call.submission.writes() || written.get(key.live());
                    }
                }
            }
        }
    }
}
