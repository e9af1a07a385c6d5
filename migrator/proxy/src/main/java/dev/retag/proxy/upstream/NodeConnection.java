package dev.retag.proxy.upstream;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.ReplyReader;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection to one node. It never reconnects or resends: when it is lost, each pending command gets an error.
 * A command and its receiver are queued in one call, and any failure within that call closes the connection, so a reply
 * cannot reach the wrong receiver.
 */
public final class NodeConnection {
    /** A reply of more bytes than this keeps those behind it waiting for milliseconds. */
    private static final int LARGE_REPLY = 2 << 20;

    /** Past this many unsent bytes, commands wait in their clients' queues. */
    private static final int MAX_UNSENT = 1 << 20;

    private static final int MAX_SCRIPTS = 10_000;

    private final Backend backend;
    private final Node node;
    private final Purpose purpose;
    private final ConnectionHealth health;
    private final Transport transport;
    private final Runnable flush = this::flush;
    private final Runnable recheckPause = this::pauseIfCongested;
    private final ArrayDeque<Receiver> pending = new ArrayDeque<>(4);
    private final CompletableFuture<Reply> opened = new CompletableFuture<>();
    private final CompletableFuture<NodeConnection> closed = new CompletableFuture<>();
    private final Map<String, Integer> scriptUses = new HashMap<>();
    private boolean ready;
    private boolean refused;
    private boolean retired;
    private boolean flushDue;
    private boolean paused;
    private long streamed;
    private long id;
    private long namedAt;
    private long closedAt;
    private long sentAt;
    private long roundTrip = Long.MAX_VALUE;

    NodeConnection(Backend backend, Node node, Login login, Purpose purpose) {
        this.backend = backend;
        this.node = node;
        this.purpose = purpose;
        this.health = new ConnectionHealth(node, purpose.kind(), backend.timeAwake());
        transport = backend.loop().dial(node, new Events(login));
        if (purpose.kind() == Purpose.Kind.SHARED) {
            transport.output().keepLargeBlock();
        }
    }

    private CompletableFuture<Reply> logIn(Login login) {
        // HELLO needs no right, where CLIENT SETNAME and CLIENT ID would.
        return askNow(login.hello("SETNAME", backend.connectionName())).thenCompose(hello -> {
            if (hello.isError()) {
                return completedFuture(login.explain(hello));
            }
            namedAt = backend.loop().nanoTime();
            id = hello.fields().getOrDefault("id", Reply.integer(0)).number();
            return Futures.unlessError(
                    Futures.allOk(login.settings().stream().map(this::askNow).toList()),
                    ok -> purpose.setup().apply(this));
        });
    }

    private void finishOpening(Reply reply) {
        if (!isClosed()) {
            ready = !reply.isError();
            refused = !ready && !reply.isError("ERR max number of clients");
            if (ready) {
                opened.complete(reply);
            } else {
                fail(
                        refused ? reply : Reply.refusal("cannot reach " + node + " (" + reply.text() + ")"),
                        "it refused the login");
            }
            backend.loop().execute(backend.loop()::wake);
        }
    }

    public Node node() {
        return node;
    }

    /** The server's id of this connection. */
    public long id() {
        return id;
    }

    /** When the server had confirmed the connection's name. */
    public long namedAt() {
        return namedAt;
    }

    public boolean isShared() {
        return purpose.kind() == Purpose.Kind.SHARED;
    }

    public boolean isReady() {
        return ready;
    }

    public boolean isClosed() {
        return closed.isDone();
    }

    /** Whether the node answered the login with an error, which {@link #opened} gives. */
    public boolean wasRefused() {
        return refused;
    }

    public boolean failedToOpen() {
        return isClosed() && opened.getNow(Reply.OK).isError();
    }

    /** Whether it failed to open so recently that another try should wait. */
    boolean justFailed() {
        return failedToOpen() && backend.loop().nanoTime() - closedAt < MILLISECONDS.toNanos(100);
    }

    /** Completes with an error if the connection could not be made ready. */
    public CompletableFuture<Reply> opened() {
        return opened;
    }

    public CompletableFuture<NodeConnection> closed() {
        return closed;
    }

    /** Whether the node is reading what it is sent. */
    public boolean hasRoom() {
        return transport.output().size() < MAX_UNSENT;
    }

    /** Whether a new command would wait behind another: a long script, a large reply, or one that its client does not read. */
    boolean isHeldUp() {
        return paused || health.isStalled() || streamed > LARGE_REPLY;
    }

    /** It was opened beside one that was held up, and closes once it has gone unused for a while. */
    void markSpare() {
        health.markSpare();
    }

    /** The shortest that was seen, in nanoseconds. */
    public long roundTrip() {
        return roundTrip;
    }

    /** How often a script has been sent on this connection, this time included. */
    public int countUse(String sha) {
        if (scriptUses.size() > MAX_SCRIPTS) {
            scriptUses.clear();
        }
        return scriptUses.merge(sha, 1, (uses, one) -> Math.min(uses + 1, 3));
    }

    /** The node has lost its scripts. */
    public void forgetScripts() {
        scriptUses.clear();
    }

    /** Sends one command, whose reply goes to the receiver. */
    public void send(Frames command, Receiver receiver) {
        if (isClosed() || retired) {
            receiver.fail(Reply.refusal("the connection to " + node + " was lost"));
            return;
        }
        boolean queued = false;
        try {
            sentAt = pending.isEmpty() ? backend.loop().nanoTime() : sentAt;
            queued = pending.add(receiver);
            command.writeTo(transport.output());
            if (!flushDue) {
                flushDue = true;
                backend.loop().afterReads(flush);
            }
        } catch (RuntimeException | Error e) {
            transport.output().clear();
            close("the proxy could not write a command");
            if (!queued) {
                throw e;
            }
            Futures.logBug(e);
        }
    }

    private void flush() {
        flushDue = false;
        transport.flush();
    }

    /** Sends a command once the connection is ready. Every failure comes as an error reply. */
    public CompletableFuture<Reply> ask(Request request) {
        return ready ? askNow(request) : Futures.unlessError(opened, ok -> askNow(request));
    }

    /** For a {@link Purpose#setup}, which runs before the connection is ready. */
    public CompletableFuture<Reply> askNow(Request request) {
        FutureReply reply = new FutureReply();
        send(request, reply);
        return reply;
    }

    private final class Events implements Transport.Listener, Receiver {
        private final Login login;
        private boolean skippingPush;
        private final ReplyReader reader = new ReplyReader(backend.maxReplyBytes(), this);

        Events(Login login) {
            this.login = login;
        }

        @Override
        public void onConnected() {
            Futures.then(logIn(login), NodeConnection.this::finishOpening);
        }

        @Override
        public void onBytes(byte[] bytes, int length) {
            health.onHeard();
            if (sentAt != 0) {
                roundTrip = Math.min(roundTrip, backend.loop().nanoTime() - sentAt);
                sentAt = 0;
            }
            reader.feed(bytes, length);
            pauseIfCongested();
        }

        @Override
        public void accept(byte[] bytes, int from, int to) {
            if (isClosed() || (bytes[from] == '>' && purpose.pushes().test(Reply.copyOf(bytes, from, to)))) {
                return;
            }
            Receiver receiver = pending.poll();
            if (receiver == null) {
                close("it sent a reply that nothing had asked for");
                return;
            }
            try {
                receiver.accept(bytes, from, to);
            } catch (RuntimeException | OutOfMemoryError e) {
                // One client's failure must not put the replies of the others out of step.
                Futures.logBug(e);
                deliverFailure(receiver, Reply.refusal("the command ran, but the proxy could not pass on its reply"));
            }
        }

        /** The reply was too large. If it was a push, nobody is owed it, and its listener must learn of the gap. */
        @Override
        public void fail(Reply error) {
            Receiver receiver = skippingPush ? null : pending.poll();
            if (receiver == null) {
                close("it sent a message that is too large");
            } else {
                deliverFailure(receiver, error);
            }
        }

        @Override
        public @Nullable Pieces stream(byte[] head, int from, int to) {
            skippingPush = head[from] == '>';
            Receiver receiver = skippingPush ? null : pending.peek();
            Pieces pieces = receiver == null ? null : receiver.stream(head, from, to);
            return pieces == null
                    ? null
                    : new Pieces() {
                        @Override
                        public void more(byte[] bytes, int start, int end) {
                            streamed += end - start;
                            if (streamed > LARGE_REPLY) {
                                pieces.holdsUpConnection();
                            }
                            if (!isClosed()) {
                                pieces.more(bytes, start, end);
                            }
                        }

                        @Override
                        public void end() {
                            streamed = 0;
                            if (pending.poll() != null) {
                                pieces.end();
                            }
                        }
                    };
        }

        @Override
        public void onDrained() {
            backend.loop().execute(backend.loop()::wake);
        }

        @Override
        public void onEndOfInput() {
            close("the node closed it");
        }

        @Override
        public void onClosed(String why) {
            close(why);
        }
    }

    /**
     * Stops reading while all that can come is for one client that is not reading either. The node then holds the
     * replies, under its own limits, as it would for a direct client.
     */
    private void pauseIfCongested() {
        Receiver next = pending.peek();
        Receiver.Backlog backlog = next == null ? purpose.backlog() : next.backlog();
        boolean pause = backlog != null
                && !isClosed()
                && backlog.isCongested()
                && pending.stream().map(Receiver::backlog).allMatch(other -> other == null || other.equals(backlog));
        if (pause != paused) {
            paused = pause;
            transport.setReading(!pause);
        }
        if (pause) {
            backend.loop().park(recheckPause);
        }
    }

    private static void deliverFailure(Receiver receiver, Reply error) {
        try {
            receiver.fail(error);
        } catch (RuntimeException | OutOfMemoryError e) {
            Futures.logBug(e);
        }
    }

    /** Closes it if it is overdue. Returns whether its node is keeping it waiting. */
    boolean checkHealth(long now, Topology topology) {
        String reason = health.check(now, topology, ready, !pending.isEmpty(), paused);
        if (reason != null) {
            close(reason);
        }
        return health.isStalled() || (!opened.isDone() && health.isSlowToOpen(now));
    }

    /**
     * Has the server close the connection once it has read what was sent. Until then a pending command may still run,
     * so it must go on counting for a hold's drain.
     */
    public void retire() {
        if (!ready || pending.isEmpty()) {
            if (!retired) {
                close("it is no longer needed");
            }
        } else {
            ready = false;
            retired = true;
            health.onRetired(backend.timeAwake());
            transport.endOutput();
        }
    }

    public void close(String why) {
        fail(Reply.refusal("cannot reach " + node + " (" + why + ")"), why);
    }

    private void fail(Reply unopened, String why) {
        if (isClosed()) {
            return;
        }
        boolean unexpected = !retired && !refused && (!pending.isEmpty() || !opened.isDone());
        ready = false;
        closedAt = backend.loop().nanoTime();
        backend.onClosed(this, unexpected);
        closed.complete(this);
        transport.close();
        opened.complete(unopened);
        Reply lost = Reply.refusal(
                "the connection to " + node + " was lost (" + why + "), so the command may or may not have run");
        for (Receiver receiver = pending.poll(); receiver != null; receiver = pending.poll()) {
            deliverFailure(receiver, lost);
        }
    }
}
