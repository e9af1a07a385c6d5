package dev.retag.engine.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.Unpooled;
import java.io.IOException;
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

/** One connection, used by one thread at a time. It never reconnects or resends: a fault is a {@link Disturbance}. */
public final class Link implements Commands, AutoCloseable {
    private static final byte[] EVAL = "EVAL".getBytes(US_ASCII);
    private static final byte[] EVALSHA = "EVALSHA".getBytes(US_ASCII);
    private static final long SLICE_MS = 100;
    private static final long TIMEOUT_WHEN_STOPPING = TimeUnit.SECONDS.toNanos(1);

    private final Cluster cluster;
    private final Node node;
    private final RedisConnection connection;
    private final Inbound inbound;
    private final Set<Script> cached = new HashSet<>();

    Link(Cluster cluster, Node node, RedisConnection connection, Inbound inbound) {
        this.cluster = cluster;
        this.node = node;
        this.connection = connection;
        this.inbound = inbound;
    }

    public Node node() {
        return node;
    }

    @Override
    public List<Reply> callAll(List<Command> commands) {
        return commands.isEmpty() ? List.of() : send(commands).get();
    }

    /** This connection, with replies that show a failover or a moving slot thrown as {@link Disturbance}. */
    public Commands serving() {
        return commands -> served(callAll(commands));
    }

    /** These replies, unless one shows a failover or a moving slot. */
    public List<Reply> served(List<Reply> replies) {
        for (Reply reply : replies) {
            Disturbance passing = reply.isError() ? Routing.passing(reply, node) : null;
            if (passing != null) {
                close();
                throw passing;
            }
        }
        return replies;
    }

    /** Sends a pipeline now. The supplier waits for its replies. */
    Supplier<List<Reply>> send(List<Command> commands) {
        return send(commands.toArray(Command[]::new));
    }

    Supplier<List<Reply>> send(Command[] commands) {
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
                deadline = Long.toString(fence.deadline(cluster, node)).getBytes(US_ASCII);
            }
            encode(command, deadline, out);
        }
        Inbound.Pending pending = inbound.expect(commands.length);
        var unused = connection.getChannel().writeAndFlush(Unpooled.wrappedBuffer(out.buffer(), 0, out.length()));
        Command.Fence fenced = fence;
        return () -> await(pending, fenced);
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

    private List<Reply> await(Inbound.Pending pending, Command.@Nullable Fence fence) {
        // Slices are counted, not time: a process that wakes from a freeze first reads what arrived meanwhile.
        long silent = 0;
        long heard = inbound.lastHeard();
        while (true) {
            try {
                return pending.replies.get(SLICE_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                silent = heard == inbound.lastHeard() ? silent + TimeUnit.MILLISECONDS.toNanos(SLICE_MS) : 0;
                heard = inbound.lastHeard();
                long patience = cluster.stop().isRequested()
                        ? TIMEOUT_WHEN_STOPPING
                        : cluster.access().timeout().toNanos();
                if (silent >= patience) {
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

    private Disturbance lost(Throwable cause, Command.@Nullable Fence fence) {
        close();
        if (fence != null) {
            fence.inDoubt();
        }
        return Disturbance.outage(node + ": " + cause.getMessage(), cause);
    }

    /** Receives what no command asked for, on the connection's own thread. */
    void onUnasked(Consumer<Reply> listener) {
        inbound.onUnasked(listener);
    }

    /** The server no longer knows a script, so each is sent whole once more. */
    void forgetScripts() {
        cached.clear();
    }

    long idleMs() {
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
