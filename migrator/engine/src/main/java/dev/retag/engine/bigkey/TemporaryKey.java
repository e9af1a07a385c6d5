package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.shadow.ShadowKey;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.OwnKeys;
import dev.retag.engine.redis.cluster.ReplicaBarrier;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Script;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.Change;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobLock;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.Runner;
import dev.retag.engine.value.types.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A key of retag's own in which a big copy grows. The job's state notes it before it exists, for whoever runs next. */
final class TemporaryKey implements AutoCloseable {
    private static final Script CHUNK = JobLock.fencedScript(TemporaryKey.class, "chunk.lua");
    private static final int PIPELINE_BYTES = 32 << 10;
    private static final int PIPELINE_COMMANDS = 200;

    /** Memory for each byte of a chunk, allowing for the overhead of small elements. */
    private static final int MEMORY_A_BYTE = 4;

    private final JobLock lock;
    private final Cluster cluster;
    private final MemoryGuard guard;
    private final Key name;
    private final String holder;
    private final List<Command> pipeline = new ArrayList<>();
    private long waiting;

    /** @param holder the runner's name, for its one key at a time; the main runner also clears up after any other name */
    TemporaryKey(JobLock lock, String holder, Namespace side, NamePair pair, MemoryGuard guard) {
        this.lock = lock;
        this.cluster = side.cluster();
        this.guard = guard;
        this.holder = holder;
        this.name = OwnKeys.inSlot(side.name(pair).slot(), lock.job() + ":temporary:" + UUID.randomUUID());
        lock.update(new Change().set(Field.TEMPORARY, holder, (side.isNew() ? "new " : "old ") + name));
        lock.awaitReplicas();
    }

    static void discardLeftovers(ClusterPair clusters, JobLock lock, JobState state) {
        state.byRunner(Field.TEMPORARY).forEach((holder, noted) -> {
            if (lock.name().equals(Runner.MAIN) || lock.name().equals(holder)) {
                String[] parts = noted.split(" ", 2);
                discard(parts[0].equals("new") ? clusters.target() : clusters.source(), Key.of(parts[1]), lock, holder);
            }
        });
    }

    Key name() {
        return name;
    }

    /** Takes a copy's commands, and sends them in pipelines on this connection. The last one needs {@link #flush}. */
    Destination destination(Commands connection) {
        return new Destination(connection, name, command -> {
            pipeline.add(CHUNK.on(List.of(name), lock).addAll(command));
            waiting += command.size();
            if (waiting >= PIPELINE_BYTES || pipeline.size() >= PIPELINE_COMMANDS) {
                flush(connection);
            }
        });
    }

    void flush(Commands connection) {
        guarded(connection).callAll(pipeline).forEach(ServerReply::orThrow);
        pipeline.clear();
        waiting = 0;
    }

    /** The key's node. No command is resent on it after a fault. */
    Commands node() {
        return cluster.on(cluster.topology().owner(name.slot()));
    }

    ShadowKey asShadow(CallCounts calls) {
        return new ShadowKey(cluster, this::guarded, name, lock, calls);
    }

    private Commands guarded(Commands connection) {
        return commands -> {
            long bytes =
                    MEMORY_A_BYTE * commands.stream().mapToLong(Command::size).sum();
            try (MemoryGuard.Claim claim =
                    guard.claim(cluster, topology -> Map.of(topology.owner(name.slot()), bytes))) {
                return connection.callAll(commands);
            }
        };
    }

    /** Deletes it, if it is still there. */
    @Override
    public void close() {
        discard(cluster, name, lock, holder);
    }

    private static void discard(Cluster cluster, Key temporary, JobLock lock, String holder) {
        lock.outwaitDoubt();
        cluster.retrying(() -> {
            ServerNode node = cluster.topology().owner(temporary.slot());
            cluster.on(node).call(lock.fenced(temporary, Command.of("UNLINK", temporary)));
            ReplicaBarrier.await(cluster, List.of(node));
            return true;
        });
        lock.update(new Change().remove(Field.TEMPORARY, holder));
    }
}
