package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.retag.proxy.exec.transaction.TransactionCommands;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.upstream.NodeConnection;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A command that waits on the server, down a connection of the client's own. A hold has it unblocked, and it is sent
 * again afterwards with the time that is left.
 */
final class BlockingCommand implements Submission {
    private static final Set<String> TIMEOUT_LAST =
            Set.of("blpop", "brpop", "bzpopmin", "bzpopmax", "blmove", "brpoplpush");
    private static final Reply UNBLOCKED = Reply.error("UNBLOCKED client unblocked via CLIENT UNBLOCK");

    /** Without CLIENT UNBLOCK a command blocks for this long at a time, and with no connection of its own it polls as often. */
    private static final long SLICE_MS = 50;

    private static final long REPEAT_UNBLOCK_MS = 2;
    private static final double LONGEST_MS = 1e12;

    private final Executor client;
    private final Statement statement;
    private final SingleCommand routing;
    private final int timeoutAt;
    private final long timeoutMs;
    private final Runnable watcher = this::unblockIfNeeded;
    private @Nullable Submission sent;
    private @Nullable Attempt attempt;
    private @Nullable NodeConnection blockedOn;

    /** What the client is to get, after a CLIENT UNBLOCK or once it has hung up. */
    private @Nullable Reply ending;

    private long began;
    private boolean sliced;
    private boolean polling;
    private boolean unblocking;

    BlockingCommand(Executor client, Statement statement) {
        this.client = client;
        this.statement = statement;
        this.routing = new SingleCommand(client, statement, Lane.PRIVATE_IF_POSSIBLE, true);
        this.timeoutAt = timeoutPosition(statement);
        this.timeoutMs = timeoutAt < 0 ? -1 : millis(statement.request().text(timeoutAt));
    }

    static boolean blocks(Statement statement) {
        return statement.treatment() == Treatment.STREAMS
                ? timeoutPosition(statement) > 0
                : statement.spec().has("blocking")
                        || TIMEOUT_LAST.contains(statement.spec().name());
    }

    /** -1 if it has none, or is a module's. */
    private static int timeoutPosition(Statement statement) {
        Request request = statement.request();
        if (statement.treatment() != Treatment.STREAMS) {
            return TIMEOUT_LAST.contains(statement.spec().name())
                    ? request.size() - 1
                    : statement.treatment() == Treatment.POP ? 1 : -1;
        }
        for (int at = 1; at + 1 < request.size() && !request.is(at, "streams"); at += request.is(at, "group") ? 3 : 1) {
            if (request.is(at, "block")) {
                return at + 1;
            }
        }
        return -1;
    }

    /** XREAD's {@code $} means "from now". Sent again after a hold, it would skip what was added meanwhile. */
    static List<Integer> idsToPin(Statement statement) {
        return !statement.spec().name().equals("xread")
                ? List.of()
                : IntStream.of(statement.positions())
                        .map(key -> key + statement.positions().length)
                        .filter(id -> statement.request().is(id, "$"))
                        .boxed()
                        .toList();
    }

    static CompletableFuture<Statement> pinLastIds(Executor client, Statement statement) {
        List<String> words = statement.request().words();
        return Futures.all(idsToPin(statement).stream()
                        .map(id -> client.run(Request.of(
                                        "XREVRANGE",
                                        words.get(id - statement.positions().length),
                                        "+",
                                        "-",
                                        "COUNT",
                                        "1"))
                                .thenApply(reply -> {
                                    if (reply.isAggregate()) {
                                        words.set(
                                                id,
                                                reply.items().isEmpty()
                                                        ? "0-0"
                                                        : reply.items()
                                                                .get(0)
                                                                .items()
                                                                .get(0)
                                                                .text());
                                    }
                                    return reply;
                                }))
                        .toList())
                .thenApply(done -> statement.with(Request.of(words)));
    }

    private boolean inMillis() {
        return statement.treatment() == Treatment.STREAMS;
    }

    /** 0 for no limit, and -1 for what the server will refuse. */
    private long millis(String timeout) {
        try {
            double value = inMillis() ? Long.parseLong(timeout) : new BigDecimal(timeout).doubleValue() * 1000;
            return value < 0 ? -1 : (long) Math.ceil(Math.min(LONGEST_MS, value));
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private long millisLeft() {
        return timeoutMs == 0
                ? Long.MAX_VALUE
                : timeoutMs - NANOSECONDS.toMillis(client.loop().nanoTime() - began);
    }

    @Override
    public CommandRoute route(Naming naming) {
        CommandRoute route = routing.route(naming);
        return ending == null ? route : new CommandRoute.Refuse(route.keys(), ending);
    }

    @Override
    public List<Statement> statements() {
        return List.of(statement);
    }

    @Override
    public boolean writes() {
        return statement.writes();
    }

    @Override
    public boolean isExclusive() {
        return true;
    }

    @Override
    public void send(NodeConnection to, Placement keys, boolean asking, Attempt by) {
        boolean first = attempt == null;
        began = first ? client.loop().nanoTime() : began;
        attempt = by;
        polling = to.isShared();
        // Any key may be moved by a job that begins while the command waits.
        sliced = polling || (timeoutMs >= 0 && !client.services().canUnblock());
        Statement next = statement;
        if (timeoutMs >= 0 && (sliced || (timeoutMs > 0 && !first))) {
            long millis = Math.max(1, sliced ? Math.min(SLICE_MS, millisLeft()) : millisLeft());
            // Half a millisecond more, because 6.2 rounds down and reads 0 as no limit.
            next = statement.with(statement
                    .request()
                    .with(
                            timeoutAt,
                            inMillis()
                                    ? Long.toString(millis)
                                    : String.format(Locale.ROOT, "%d.%03d5", millis / 1000, millis % 1000)));
        }
        if (polling && !client.connections().pool().isKnownAllowed("multi")) {
            by.fail(Reply.refusal("the command was not run, because no connection to " + to.node()
                    + " can be opened for it to block on"));
            return;
        }
        // Inside MULTI a command does not block, so it can poll on a shared connection.
        sent = polling
                ? new TransactionCommands(client, List.of(next), List.of())
                : new SingleCommand(client, next, Lane.PRIVATE, false);
        blockedOn = polling ? null : to;
        client.onBlocked(this);
        client.services().watchers().add(watcher);
        sent.send(to, keys, asking, by);
        if (client.hasHungUp()) {
            hangUp();
        }
    }

    /** The server runs it if it can, and otherwise drops it with the connection, as it would have done for the client. */
    void hangUp() {
        ending = Reply.NOTHING;
        if (blockedOn != null) {
            blockedOn.retire();
        }
    }

    /** For CLIENT UNBLOCK. */
    void unblock(boolean withError) {
        ending = withError ? UNBLOCKED : Reply.nilArray(client.protocol());
        unblockIfNeeded();
    }

    /** It is repeated, because the command may not have reached the server yet. A stray one only costs a resend. */
    private void unblockIfNeeded() {
        NodeConnection connection = blockedOn;
        if (connection == null
                || unblocking
                || !(ending != null || requireNonNull(attempt).mustYield())) {
            return;
        }
        unblocking = true;
        Futures.then(
                client.services()
                        .backend()
                        .askAsProxy(
                                connection.node(),
                                Request.of("CLIENT", "UNBLOCK", Long.toString(connection.id()), "ERROR")),
                reply -> client.loop().after(reply.isError() ? SLICE_MS : REPEAT_UNBLOCK_MS, () -> {
                    unblocking = false;
                    unblockIfNeeded();
                }));
    }

    private void onAnswered() {
        blockedOn = null;
        client.services().watchers().remove(watcher);
        client.onBlocked(null);
    }

    @Override
    public Reply cause(Reply error) {
        onAnswered();
        return requireNonNull(sent).cause(error);
    }

    @Override
    public long retryAfter(byte[] bytes, int from, int to) {
        onAnswered();
        if (to - from > UNBLOCKED.size()) {
            return NO_RETRY;
        }
        Reply reply = unwrap(Reply.copyOf(bytes, from, to));
        if (!reply.isError(UNBLOCKED.text()) && !(sliced && reply.isNil() && millisLeft() > 0)) {
            return NO_RETRY;
        }
        client.onProgress();
        client.onBlocked(this);
        return polling ? Math.max(1, Math.min(SLICE_MS, millisLeft())) : 0;
    }

    private Reply unwrap(Reply reply) {
        return polling && reply.isAggregate() ? reply.items().get(0) : reply;
    }

    @Override
    public boolean isVerbatim(byte[] bytes, int from, int to) {
        return !polling && requireNonNull(sent).isVerbatim(bytes, from, to);
    }

    @Override
    public CompletableFuture<Reply> complete(Reply reply) {
        onAnswered();
        if (reply.isRefusal() && client.hasHungUp()) {
            client.quit();
            return completedFuture(Reply.NOTHING);
        }
        return sent == null || reply.isRefusal()
                ? completedFuture(reply)
                : sent.complete(reply)
                        .thenApply(this::unwrap)
                        .thenApply(found -> polling && found.isNil() ? Reply.nilArray(client.protocol()) : found);
    }

    @Override
    public @Nullable Reply head(Reply head) {
        onAnswered();
        return polling ? null : requireNonNull(sent).head(head);
    }
}
