package dev.retag.engine.redis.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.retag.engine.Stop;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisConnection;

/** One connection, used by one thread at a time. It never reconnects or resends: a fault is a {@link TransientFault}. */
public final class Link implements Commands, AutoCloseable {
    private static final byte[] EVAL = "EVAL".getBytes(US_ASCII);
    private static final byte[] EVALSHA = "EVALSHA".getBytes(US_ASCII);
    private static final long SLICE_MS = 100;
    private static final long TIMEOUT_WHEN_STOPPING = TimeUnit.SECONDS.toNanos(1);

    private final Duration timeout;
    private final Stop stop;
    private final ServerClocks clocks;
    private final ServerNode node;
    private final RedisConnection connection;
    private final Inbound inbound;
    private final Set<Script> cached = new HashSet<>();

    Link(
            ServerNode node,
            RedisConnection connection,
            Inbound inbound,
            Duration timeout,
            Stop stop,
            ServerClocks clocks) {
        this.timeout = timeout;
        this.stop = stop;
        this.clocks = clocks;
        this.node = node;
        this.connection = connection;
        this.inbound = inbound;
    }

    public ServerNode node() {
        return node;
    }

    @Override
    public List<ServerReply> callAll(List<Command> commands) {
        return commands.isEmpty() ? List.of() : send(commands).get();
    }

    /** This connection, with replies that show a failover or a moving slot thrown as {@link TransientFault}. */
    public Commands serving() {
        return commands -> served(callAll(commands));
    }

    /** These replies, unless one shows a failover or a moving slot. */
    public List<ServerReply> served(List<ServerReply> replies) {
        for (ServerReply reply : replies) {
            TransientFault passing = reply.isError() ? TransientFault.of(reply, node) : null;
            if (passing != null) {
                close();
                throw passing;
            }
        }
        return replies;
    }

    /** Sends a pipeline now. The supplier waits for its replies. */
    public Supplier<List<ServerReply>> send(List<Command> commands) {
        return send(commands.toArray(Command[]::new));
    }

    public Supplier<List<ServerReply>> send(Command[] commands) {
        long size = 64;
        for (Command command : commands) {
            size += command.size() + 10L * command.wordCount() + (command.script() == null ? 4 : 64);
        }
        RespWriter out = new RespWriter(Math.toIntExact(size));
        Command.Fence fence = null;
        byte[] deadline = new byte[0];
        for (Command command : commands) {
            if (fence == null && command.fence() != null) {
                fence = command.fence();
                deadline = Long.toString(fence.deadline(clocks, node)).getBytes(US_ASCII);
            }
            encode(command, deadline, out);
        }
        Inbound.Pending pending = inbound.expect(commands.length);
        var unused = connection.getChannel().writeAndFlush(Unpooled.wrappedBuffer(out.buffer(), 0, out.length()));
        Command.Fence fenced = fence;
        return () -> {
            List<ServerReply> replies = await(pending, fenced);
            for (int i = 0; i < commands.length; i++) {
                replies.set(i, replies.get(i).from(new Origin(node, commands[i], null)));
            }
            return replies;
        };
    }

    private void encode(Command command, byte[] deadline, RespWriter out) {
        Script script = command.script();
        out.array(command.wordCount() + (script == null ? 0 : 2));
        if (script != null) {
            boolean first = cached.add(script);
            out.bulk(first ? EVAL : EVALSHA);
            out.bulk(first ? script.body() : script.sha());
        }
        command.writeWords(out, deadline);
    }

    private List<ServerReply> await(Inbound.Pending pending, Command.@Nullable Fence fence) {
        // Slices are counted, not time: a process that wakes from a freeze first reads what arrived meanwhile.
        long silent = 0;
        long heard = inbound.lastHeard();
        while (true) {
            try {
                return pending.replies.get(SLICE_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                silent = heard == inbound.lastHeard() ? silent + TimeUnit.MILLISECONDS.toNanos(SLICE_MS) : 0;
                heard = inbound.lastHeard();
                long limit = stop.isRequested() ? TIMEOUT_WHEN_STOPPING : timeout.toNanos();
                if (silent >= limit) {
                    inbound.fail(new TimeoutException("no answer for " + silent / 1_000_000 + " ms"));
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw lost(e, fence);
            } catch (ExecutionException e) {
                throw lost(Objects.requireNonNullElse(e.getCause(), e), fence);
            }
        }
    }

    private TransientFault lost(Throwable cause, Command.@Nullable Fence fence) {
        close();
        if (fence != null) {
            fence.inDoubt();
        }
        if (cause instanceof OutOfMemoryError full) {
            throw full;
        }
        return TransientFault.outage(node + ": " + cause.getMessage(), cause);
    }

    /** Receives what no command asked for, on the connection's own thread. */
    public void onUnasked(Consumer<ServerReply> listener) {
        inbound.onUnasked(listener);
    }

    /** The server no longer knows a script, so each is sent whole once more. */
    public void forgetScripts() {
        cached.clear();
    }

    public long idleMs() {
        return (System.nanoTime() - inbound.lastHeard()) / 1_000_000;
    }

    public boolean isOpen() {
        return !inbound.hasFailed();
    }

    @Override
    public void close() {
        inbound.fail(new IOException("the connection was closed"));
        var unused = connection.getChannel().close();
    }
}
