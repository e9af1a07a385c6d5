package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Clock;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.monitor.Monitors;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.ClusterTopology;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.references.References;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes shadows of big keys, and puts them in the place of their standby names, which must have been vacated. */
public final class ShadowCopies {
    private static final Script PROMOTE =
            JobLock.fencedScript(ShadowCopies.class, "vacant.lua", StandbyWrites.DISCARD_PRELUDE, "promote.lua");

    private final StandbyWrites ordering;
    private final Namespace standby;
    private final MemoryGuard guard;
    private final Progress progress;
    private final @Nullable References references;
    private final Monitors monitors = new Monitors();

    /** Dropped shadows. They are deleted after the hold, since each deletion waits for the replicas. */
    private final Queue<TemporaryKey> spent = new ConcurrentLinkedQueue<>();

    ShadowCopies(StandbyWrites ordering, MemoryGuard guard, Progress progress, @Nullable References references) {
        this.ordering = ordering;
        this.standby = ordering.standby();
        this.guard = guard;
        this.progress = progress;
        this.references = references;
    }

    /** Throws {@link ShadowLost} if the key cannot be followed. */
    public ShadowCopy open(NamePair pair) {
        discardSpent();
        TemporaryKey temporary = temporary(pair);
        try {
            return new ShadowCopy(
                    pair,
                    ordering,
                    temporary,
                    references == null ? null : references.first(pair.oldName()),
                    monitors,
                    progress);
        } catch (RuntimeException e) {
            spent.add(temporary);
            throw e;
        }
    }

    private TemporaryKey temporary(NamePair pair) {
        return new TemporaryKey(ordering.lock(), "shadow-" + UUID.randomUUID(), standby, pair, guard);
    }

    /** Ends the watch on the live name. It asks no server. */
    public void drop(ShadowCopy copy) {
        copy.stopFollowing();
        spent.add(copy.temporary());
    }

    /** Deletes the shadows that were dropped. */
    public void discardSpent() {
        for (TemporaryKey key = spent.peek(); key != null; key = spent.peek()) {
            key.close();
            spent.remove();
        }
    }

    public Key liveName(NamePair pair) {
        return standby.other().name(pair);
    }

    /** Renames sealed shadows, each with its receipt. Returns the positions of those whose name was taken. */
    public BitSet promote(List<ShadowCopy> copies) {
        List<KeyStore.Write> writes = copies.stream()
                .map(copy -> new KeyStore.Write(copy.key(), false, Receipt.NONE))
                .toList();

        ClusterTopology topology = standby.cluster().topology();
        Map<ServerNode, List<Integer>> byNode = IntStream.range(0, copies.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> topology.owner(copies.get(i).temporary().name().slot())));
        IntFunction<Command> promote = i -> ChunkedWriter.promotion(
                PROMOTE, ordering, writes.get(i), copies.get(i).temporary().name());
        return ordering.apply(writes, () -> {
            BitSet failed = new BitSet();
            byNode.forEach((node, positions) -> {
                List<ServerReply> replies = standby.cluster()
                        .on(node)
                        .callAll(positions.stream().map(promote::apply).toList());
                for (int i = 0; i < positions.size(); i++) {
                    failed.set(positions.get(i), replies.get(i).number() == 0);
                }
            });
            return failed;
        });
    }

    /** The MONITOR connections of the shadows, which other watchers of the same nodes share. */
    public Monitors monitors() {
        return monitors;
    }

    public CallCounts calls() {
        return ordering.calls();
    }

    /** How many milliseconds a whole copy of this key would take, going by a trial. Empty if it cannot be tried. */
    public OptionalLong timeWholeCopy(NamePair pair, Pacer pacer, Clock clock) {
        try (TemporaryKey temporary = temporary(pair);
                ChunkedKey live = new ChunkedKey(
                        standby.other().cluster(), standby.other().name(pair), pacer, progress)) {
            return new TrialCopy(clock).run(live, temporary);
        }
    }
}
