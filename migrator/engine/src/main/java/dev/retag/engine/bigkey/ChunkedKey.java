package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.state.Contents;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.Destination;
import dev.retag.engine.value.types.ValueAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One name of a key too big to DUMP, on a connection of its own that WATCHes it from the start. */
final class ChunkedKey implements AutoCloseable {

    private static final String JOIN = "redis.call('SET', KEYS[1], table.concat(redis.call('LRANGE', KEYS[1], 0, -1)))";

    private final Cluster cluster;
    private final Key key;
    private final Link link;
    private final Commands paced;

    ChunkedKey(Cluster cluster, Key key, Pacer pacer, Progress progress) {
        this.cluster = cluster;
        this.key = key;
        this.link = cluster.open(cluster.topology().owner(key.slot()));
        this.paced = commands -> {
            List<ServerReply> replies = link.serving().callAll(commands);
            long bytes = replies.stream().mapToLong(ServerReply::size).sum();
            progress.read(0, bytes);
            pacer.spent(bytes);
            return replies;
        };
        try {
            link.serving().call(Command.of("WATCH", key));
        } catch (RuntimeException e) {
            link.close();
            throw e;
        }
    }

    /**
     * Reads the key in chunks. The result is valid only if {@link #confirm} or {@link #ifUnchanged} succeeds
     * afterwards.
     */
    Contents read(Consumer<byte[]> elements) {
        return read(key, elements);
    }

    /** Reads any key of this slot over this connection. */
    Contents read(Key name, Consumer<byte[]> elements) {
        return withDeadline(name, fingerprint(name, elements));
    }

    /**
     * Ends the watch, and throws {@link Chunks.Changed} unless what was read is whole. An expiring field trips WATCH
     * too, so a hash with field deadlines may instead be confirmed by a second reading.
     */
    void confirm(Contents read) {
        try {
            ifUnchanged(List.of());
        } catch (Chunks.Changed e) {
            if (!read.hasFieldDeadlines()) {
                throw e;
            }
            confirmByRereading(read);
        }
    }

    /** Throws {@link Chunks.Changed} unless a second reading differs only by fields that have expired. */
    void confirmByRereading(Contents read) {
        if (!read.couldBecome(read(element -> {}), now())) {
            throw new Chunks.Changed();
        }
    }

    /** Starts a new watch on a name that must be absent. */
    void watchAbsent() {
        link.serving().call(Command.of("WATCH", key));
        if (link.serving().call(Command.of("EXISTS", key)).number() != 0) {
            throw new Chunks.Changed();
        }
    }

    /** The fingerprint of any key of this slot, read over this connection. Null if the key is absent. */
    @Nullable
    Fingerprint fingerprint(Key name, Consumer<byte[]> elements) {
        try {
            return Chunks.read(paced, name, now(), elements);
        } catch (Chunks.Inexact e) {
            return Fingerprint.of(dump(name, e), now(), elements);
        }
    }

    /**
     * Copies the key in chunks. Throws {@link Chunks.Inexact}, perhaps midway, if only {@link #copyWhole} can copy it.
     */
    Contents copy(Destination destination) {
        return withDeadline(key, Chunks.copy(paced, key, destination, now(), element -> {}));
    }

    Contents copyWhole(Destination destination, Chunks.Inexact why) {
        byte[] payload = dump(key, why);
        destination.out().accept(Command.of("RESTORE", destination.key(), 0, payload, "REPLACE"));
        return withDeadline(key, Fingerprint.of(payload, now()));
    }

    /** Gives out the plain commands that would bring this key back. Good only if the watch holds. */
    void export(Consumer<Command> out) {
        if (link.serving().call(Command.of("EXISTS", key)).number() == 0) {
            return;
        }
        out.accept(Command.of("UNLINK", key));
        Destination file = new Destination(
                connection(),
                key,
                command -> out.accept(command.toString().equals("JOIN") ? Command.of("EVAL", JOIN, 1, key) : command));
        Contents saved;
        try {
            saved = copy(file);
        } catch (Chunks.Inexact e) {
            saved = copyWhole(file, e);
        }
        if (saved.deadline() > 0) {
            out.accept(Command.of("PEXPIREAT", key, saved.deadline()));
        }
    }

    /** Runs the commands, and ends the watch. Throws {@link Chunks.Changed}, having run none, if the key changed. */
    List<ServerReply> ifUnchanged(List<Command> commands) {
        List<Command> transaction = new ArrayList<>(List.of(Command.of("MULTI")));
        transaction.addAll(commands);
        transaction.add(Command.of("EXEC"));
        List<ServerReply> replies = link.serving().callAll(transaction);
        replies.forEach(ServerReply::orThrow);
        ServerReply results = replies.get(replies.size() - 1);
        if (results.isNil()) {
            throw new Chunks.Changed();
        }
        return link.served(results.items());
    }

    /** Its elements, or a string's bytes; 0 for any other type. */
    long length() {
        String command = KeyStats.LENGTH_COMMANDS.get(
                connection().call(Command.of("TYPE", key)).text());
        ServerReply length = command == null
                ? null
                : connection().callAll(List.of(Command.of(command, key))).get(0);
        return length == null || length.isError() ? 0 : length.number();
    }

    Commands connection() {
        return link.serving();
    }

    long now() {
        return cluster.timeAt(key.slot());
    }

    private byte[] dump(Key name, Chunks.Inexact why) {
        long size = KeyStats.sizes(cluster, List.of(name))[0];
        ServerReply payload = size > ValueAdapter.LARGEST_OPAQUE
                ? null
                : paced.callAll(List.of(Command.of("DUMP", name))).get(0);
        if (payload == null || payload.isError("TOOLONG")) {
            throw RetagException.refused("big-key: " + key + " cannot be read in chunks (" + why.getMessage()
                    + "), and over 16 MB it would stall its server if read whole. Shrink it, or add it to \"keep\".");
        }
        if (payload.isNil()) {
            throw new Chunks.Changed();
        }
        return payload.bytes();
    }

    private Contents withDeadline(Key name, @Nullable Fingerprint value) {
        long deadline = link.serving().call(Dump.deadlineOf(cluster, name)).number();
        return value == null || deadline == -2 ? Contents.ABSENT : new Contents(value, Math.max(0, deadline));
    }

    @Override
    public void close() {
        link.close();
    }
}
