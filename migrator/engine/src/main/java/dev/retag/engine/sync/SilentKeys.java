package dev.retag.engine.sync;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.bigkey.monitor.Monitors;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.GroupState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells a hold which small streams have had a change that no invalidation reports, such as XACK, under either name.
 * Each name's DUMP is compared with a hash of the DUMP that was last settled. The DUMP is skipped where MONITOR watches
 * the node, or where INFO commandstats ({@link CallCounts}) shows that the node has run no such command. Beside
 * 20,000 streams without groups, those counts shorten a hold from about 140 ms to 25 ms.
 */
public final class SilentKeys implements AutoCloseable {
    /** Reading this many names takes a hold about 15 ms, so MONITOR is turned on only for more. */
    public static final int READ_IN_A_HOLD = 2_000;

    /** This much of a payload takes as long to read as one more stream. */
    private static final int BYTES_A_STREAM = 1_000;

    /** A key as it was when both names were last the same. */
    private record Stamp(long hash, int bytes, @Nullable GroupState groups) {}

    /** The nodes on which a key cannot have changed unseen, by the state of its groups. */
    private record Spared(Set<ServerNode> groupless, Set<ServerNode> nothingPending, Set<ServerNode> all) {
        Set<ServerNode> of(Stamp stamp) {
            return stamp.groups == GroupState.NO_GROUP
                    ? groupless
                    : stamp.groups == GroupState.PENDING_ENTRIES ? all : nothingPending;
        }
    }

    private final Namespace live;
    private final List<Namespace> sides;
    private final SlotSet slots;
    private final CallCounts calls;
    private final Monitors monitors;
    private final Map<NamePair, Stamp> stamps = new ConcurrentHashMap<>();

    /** From before every stamp was made or last confirmed. */
    private final Map<ServerNode, CallCounts.Snapshot> counts;

    /** Where MONITOR has been on since before every stamp was made or last confirmed. */
    private Set<ServerNode> monitored = Set.of();

    /** The monitored nodes on which no blocked consumer can claim a pending entry unseen. */
    private Set<ServerNode> withoutTimedClaims = Set.of();

    private @Nullable SilentWrites monitor;
    private boolean monitorDenied;

    SilentKeys(Namespace live, SlotSet slots, CallCounts calls, Monitors monitors) {
        this.live = live;
        this.sides = List.of(live, live.other());
        this.slots = slots;
        this.calls = calls;
        this.monitors = monitors;
        this.counts = readCounts();
    }

    /**
     * Takes the latest reading of any key. Safe to call from any thread.
     *
     * @param same whether the standby name now holds the live name's very payload
     */
    public void note(StoredKey key, boolean same) {
        byte[] payload = key.live().dump().payload();
        Fingerprint value = key.live().contents().value();
        if (same && key.silent() && payload != null && value != null) {
            stamps.put(key.pair(), new Stamp(hash(payload), payload.length, value.groups()));
        } else {
            stamps.remove(key.pair());
        }
    }

    /**
     * Turns MONITOR on for the live names' nodes, if a hold would have too much to read.
     *
     * @param changed is told from then on of each key that may have changed, on any thread
     */
    public void monitorIfMany(Consumer<NamePair> changed, Pacer pacer) {
        barrier();
        if (monitorDenied || monitor != null || !isTooMuch(spared(readCounts()))) {
            return;
        }
        SilentWrites writes = new SilentWrites(monitors);
        monitor = writes;
        Consumer<Key> words = word -> sides.forEach(side -> {
            NamePair pair = side.pairOf(word);
            if (pair != null && slots.contains(pair.newName().slot())) {
                changed.accept(pair);
            }
        });
        List<ServerNode> nodes = nodes(live);
        try {
            monitorDenied = !nodes.stream().allMatch(node -> writes.watch(live.cluster(), node, words));
            if (!monitorDenied) {
                read(List.copyOf(stamps.keySet()), pacer).forEach(changed);
                withoutTimedClaims = nodes.stream()
                        .filter(node ->
                                !SilentWrites.mayClaimByTime(live.cluster().info(node, "server")))
                        .collect(Collectors.toSet());
                monitored = Set.copyOf(nodes);
            }
        } finally {
            if (monitored.isEmpty()) {
                close();
            }
        }
    }

    private boolean isTooMuch(Spared spared) {
        long work = 0;
        for (Map.Entry<NamePair, Stamp> key : stamps.entrySet()) {
            for (Namespace side : sides) {
                work += isDue(side, key.getKey(), spared.of(key.getValue()))
                        ? BYTES_A_STREAM + key.getValue().bytes
                        : 0;
            }
        }
        return work > (long) READ_IN_A_HOLD * BYTES_A_STREAM;
    }

    /** Returns once MONITOR has named every silent change on its nodes so far, or is no longer relied on. */
    public void barrier() {
        if (monitor != null && !monitor.barrier()) {
            close();
        }
    }

    /**
     * Of all the silent keys, those that may have changed since they were settled, although neither the feed nor
     * MONITOR has reported them.
     */
    public List<NamePair> read(List<NamePair> keys, Pacer pacer) {
        Map<ServerNode, CallCounts.Snapshot> now = readCounts();
        Spared spared = spared(now);
        for (Namespace side : sides) {
            if (!spared.all.containsAll(nodes(side))) {
                List<NamePair> due = new ArrayList<>();
                stamps.forEach((pair, stamp) -> {
                    if (isDue(side, pair, spared.of(stamp))) {
                        due.add(pair);
                    }
                });
                confirm(side, due, pacer);
            }
        }
        counts.putAll(now);
        return keys.stream().filter(pair -> !stamps.containsKey(pair)).toList();
    }

    private static boolean isDue(Namespace side, NamePair pair, Set<ServerNode> spared) {
        return !spared.contains(side.cluster().topology().owner(side.name(pair).slot()));
    }

    /** Drops the stamps that these names no longer match. */
    private void confirm(Namespace side, List<NamePair> due, Pacer pacer) {
        pacer.<List<NamePair>>overlap(batches -> cut(due, pacer, batches), batch -> confirm(side, batch));
    }

    private void cut(List<NamePair> due, Pacer pacer, Consumer<List<NamePair>> batches) {
        int maxKeys = pacer.batchKeys();
        int maxBytes = pacer.batchBytes();
        for (int from = 0, to = 0; from < due.size(); from = to) {
            for (long bytes = 0; to < due.size() && to - from < maxKeys && bytes < maxBytes; to++) {
                bytes += Objects.requireNonNull(stamps.get(due.get(to))).bytes;
            }
            pacer.admit(to - from);
            batches.accept(due.subList(from, to));
        }
    }

    private void confirm(Namespace side, List<NamePair> batch) {
        Iterator<ServerReply> payloads = side.cluster()
                .callAll(batch.stream()
                        .map(pair -> Command.of("DUMP", side.name(pair)))
                        .toList())
                .iterator();
        for (NamePair pair : batch) {
            ServerReply payload = payloads.next();
            if (payload.isError()
                    || payload.isNil()
                    || hash(payload.bytes()) != Objects.requireNonNull(stamps.get(pair)).hash) {
                stamps.remove(pair);
            }
        }
    }

    /**
     * Consumers may be at work on the live names' nodes at any moment, so a rehearsal must not assume that they are
     * idle.
     */
    private Spared spared(Map<ServerNode, CallCounts.Snapshot> now) {
        Spared spared =
                new Spared(new HashSet<>(monitored), new HashSet<>(monitored), new HashSet<>(withoutTimedClaims));
        List<ServerNode> inUse = nodes(live);
        now.forEach((node, reading) -> {
            CallCounts.Snapshot before = counts.get(node);
            if (before != null && reading.since(before, SilentWrites::includeWithoutGroups) == 0) {
                spared.groupless.add(node);
            }
            if (before != null && !inUse.contains(node) && reading.since(before, SilentWrites::include) == 0) {
                spared.nothingPending.add(node);
                spared.all.add(node);
            }
        });
        return spared;
    }

    /** A monitored node keeps its earlier counts, which still hold if MONITOR is lost. */
    private Map<ServerNode, CallCounts.Snapshot> readCounts() {
        Map<ServerNode, CallCounts.Snapshot> now = new HashMap<>();
        for (Namespace side : sides) {
            nodes(side).stream()
                    .filter(node -> !monitored.contains(node))
                    .forEach(node -> now.computeIfAbsent(node, unused -> calls.read(side.cluster(), node)));
        }
        return now;
    }

    private List<ServerNode> nodes(Namespace side) {
        return side.cluster().topology().primariesOf(side.scope(slots).slots());
    }

    private static long hash(byte[] payload) {
        return Hashing.xxh3_64().hashBytesToLong(payload);
    }

    /** Turns MONITOR off. It asks no server. */
    @Override
    public void close() {
        if (monitor != null) {
            monitor.close();
        }
        monitor = null;
        monitored = Set.of();
        withoutTimedClaims = Set.of();
    }
}
