package dev.retag.proxy.session;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Call;
import dev.retag.proxy.exec.ClientSide;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.transaction.Transaction;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.io.Peer;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.push.Inbox;
import dev.retag.proxy.push.Subscriptions;
import dev.retag.proxy.push.Tracking;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.SharedPool;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One application connection. As on a server, what it has sent is run even if it has closed since. */
public final class Session implements Transport.Listener, ClientSide, Inbox {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** With more unread replies than this, no further command is started. */
    private static final int CONGESTED_BYTES = 2 << 20;

    public enum ReplyMode {
        ON,
        OFF,
        SKIP
    }

    private final Worker worker;
    private final Transport transport;
    private final Identity identity;
    private final Executor executor;
    private final Transaction transaction;
    private final CommandQueue queue;
    private final Linger linger;
    private final Runnable flush = this::flush;
    private volatile @Nullable Subscriptions subscriptions;
    private volatile @Nullable Tracking tracking;
    private ReplyMode replyMode = ReplyMode.ON;
    private boolean flushDue;
    private boolean inputEnded;
    private boolean leaving;
    private boolean quitting;
    private boolean socketClosed;
    private boolean released;
    private long accounted;

    Session(Worker worker, Transport transport, Peer peer) {
        this.worker = worker;
        this.transport = transport;
        this.identity = new Identity(peer, worker.services().loop().nanoTime());
        this.executor = new Executor(worker.services(), this);
        this.linger = new Linger(worker.services().loop(), this::onChange);
        this.transaction = new Transaction(executor);
        this.queue = new CommandQueue(worker.services().limits().frameBytes());
    }

    public Identity identity() {
        return identity;
    }

    public Executor executor() {
        return executor;
    }

    public Transaction transaction() {
        return transaction;
    }

    /** Null until the client has subscribed or unsubscribed. */
    public @Nullable Subscriptions subscriptions() {
        return subscriptions;
    }

    public Subscriptions subscriber() {
        Subscriptions known = subscriptions;
        if (known == null) {
            known = new Subscriptions(executor, this, worker.subscriberCounts());
            subscriptions = known;
        }
        return known;
    }

    public boolean isSubscribed() {
        Subscriptions known = subscriptions;
        return known != null && known.isActive();
    }

    public @Nullable Tracking tracking() {
        return tracking;
    }

    public void setTracking(@Nullable Tracking next) {
        Tracking previous = tracking;
        tracking = next;
        if (previous != null) {
            previous.close();
        }
    }

    public void setReplyMode(ReplyMode mode) {
        replyMode = mode == ReplyMode.SKIP && replyMode == ReplyMode.OFF ? replyMode : mode;
    }

    /** Takes over the claim on a pool. */
    public CompletableFuture<Reply> logIn(SharedPool pool) {
        Login before = executor.connections().login();
        executor.connections().use(pool);
        if (pool.login().equals(before)) {
            return completedFuture(Reply.OK);
        }
        Subscriptions known = subscriptions;
        if (known != null) {
            known.onLogin();
        }
        Tracking cache = tracking;
        return cache == null ? completedFuture(Reply.OK) : cache.onLogin(before);
    }

    /** Forgets what RESET does. */
    public void reset() {
        transaction.reset();
        Subscriptions known = subscriptions;
        subscriptions = null;
        if (known != null) {
            known.close();
        }
        setTracking(null);
        replyMode = ReplyMode.ON;
        executor.connections().use(null);
    }

    @Override
    public void onConnected() {
        if (worker.hasTooManyClients()) {
            executor.services().counters().add(Counter.DISCONNECTS, 1);
            Reply.error("ERR max number of clients reached").sendTo(this::write);
            close();
        }
    }

    @Override
    public void onBytes(byte[] bytes, int length) {
        if (!quitting) {
            queue.add(bytes, length);
            executor.pipeline().advance();
        }
    }

    @Override
    public String host() {
        return identity.peer.remote().getHostString();
    }

    @Override
    public boolean offerNext() {
        Request request = quitting ? null : queue.next();
        if (request != null) {
            executor.services().counters().add(Counter.COMMANDS, 1);
            boolean skipped = replyMode == ReplyMode.SKIP;
            replyMode = skipped ? ReplyMode.ON : replyMode;
            Call call = worker.dispatch().dispatch(this, request);
            // Confirmations of subscriptions are pushes, and CLIENT REPLY ON answers whatever came before it.
            boolean muted = (skipped || replyMode == ReplyMode.OFF)
                    && !identity.lastCommand.endsWith("subscribe")
                    && !(request.is(0, "client") && request.is(1, "reply") && request.is(2, "on"));
            executor.pipeline().admit(call, request.weight(), muted);
            return true;
        }
        String error = quitting ? null : queue.protocolError();
        if (error != null) {
            executor.services().counters().add(Counter.DISCONNECTS, 1);
            if (error.contains("at most")) {
                executor.refuse("a large command", error.substring(error.indexOf(':') + 2));
            }
            executor.pipeline().admit(executor.answer(Reply.error("ERR Protocol error: " + error)), 0, false);
            quit();
        }
        return error != null;
    }

    @Override
    public void write(byte[] bytes, int from, int to) {
        if (!socketClosed) {
            transport.output().write(bytes, from, to);
            onChange();
        }
    }

    @Override
    public boolean isCongested() {
        return transport.output().size() > CONGESTED_BYTES;
    }

    /** Has the output flushed and the buffers counted, once the loop has read all that is ready. */
    @Override
    public void onChange() {
        if (!flushDue) {
            flushDue = true;
            loop().afterReads(flush);
        }
    }

    private void flush() {
        flushDue = false;
        if (leaving && isIdle()) {
            release();
            return;
        }
        boolean wasCongested = isCongested();
        if (!linger.holdsBack(executor.pipeline().isMidBurst())) {
            transport.flush();
        }
        if (wasCongested && !isCongested()) {
            onDrained();
        }
        if (executor.pipeline().isIdle() && (quitting || (inputEnded && queue.isEmpty()))) {
            release();
        } else {
            // A client that is not reading may be one that writes its whole pipeline first.
            transport.setReading(!queue.isFull() || isCongested() || executor.isBlocked());
            long before = accounted;
            worker.account(recount() - before);
        }
    }

    /** The memory that the client holds. */
    long recount() {
        Subscriptions known = subscriptions;
        accounted = socketClosed && quitting
                ? 0
                : queue.weight()
                        + executor.pipeline().weight()
                        + transaction.weight()
                        + transport.unsentMemory()
                        + (known == null ? 0 : known.weight());
        return accounted;
    }

    @Override
    public void onDrained() {
        if (!isCongested()) {
            executor.pipeline().advance();
            loop().execute(loop()::wake);
        }
    }

    @Override
    public void onEndOfInput() {
        inputEnded = true;
        executor.hangUp();
        onChange();
    }

    @Override
    public void onClosed(String why) {
        socketClosed = true;
        if (!released) {
            onEndOfInput();
            executor.pipeline().advance();
        }
    }

    /** The end then comes together with a reply, where a connection pool notices it before it sends again. */
    void closeAfterNextReply() {
        leaving = true;
    }

    boolean isIdle() {
        return executor.pipeline().isIdle() && !transaction.isOpen() && queue.isBetweenCommands();
    }

    @Override
    public void quit() {
        quitting = true;
        queue.clear();
        onChange();
    }

    /** What is running ends by itself, and nothing more is started. */
    @Override
    public void close() {
        quit();
        executor.pipeline().drop();
        executor.hangUp();
        transport.closeAfterWrites();
    }

    @Override
    public void disconnect(String why) {
        if (!socketClosed || !quitting) {
            LOG.warn("Disconnecting the client at {}: {}", identity.peer.remote(), why);
            executor.services().counters().add(Counter.DISCONNECTS, 1);
            transaction.reset();
            transport.output().clear();
            close();
            transport.close();
        }
    }

    @Override
    public String describe() {
        return identity.peer.remote().getHostString()
                + (identity.name.isEmpty() ? "" : " named " + identity.name)
                + (identity.library.isEmpty() ? "" : " using " + identity.library);
    }

    private void release() {
        if (!released) {
            released = true;
            quitting = true;
            worker.remove(this, accounted);
            accounted = 0;
            reset();
            transport.closeAfterWrites();
        }
    }

    @Override
    public Loop loop() {
        return executor.loop();
    }

    @Override
    public int protocol() {
        return executor.protocol();
    }

    @Override
    public boolean isSubscribedTo(String channel) {
        Subscriptions known = subscriptions;
        return known != null && known.has(channel);
    }

    @Override
    public void push(Reply message) {
        executor.pipeline().push(message);
    }
}
