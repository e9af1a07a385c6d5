package dev.retag.proxy.exec;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.SharedPool;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one client's commands on the cluster, as that client's user. */
public final class Executor implements Receiver.Backlog {
    public static final Reply NO_SCRIPT = Reply.error("NOSCRIPT No matching script. Please use EVAL.");

    private final Services services;
    private final ClientSide side;
    private final ClientConnections connections;
    private final Pipeline pipeline;
    private final String host;
    private volatile @Nullable BlockingCommand blocked;
    private long stalledSince;
    private boolean hungUp;

    /** From a WATCH until its end. */
    public boolean watching;

    public Executor(Services services, ClientSide side) {
        this.services = services;
        this.side = side;
        this.connections = new ClientConnections(services);
        this.pipeline = new Pipeline(this, side);
        this.host = side.host();
    }

    public Services services() {
        return services;
    }

    public Loop loop() {
        return services.loop();
    }

    public ClientConnections connections() {
        return connections;
    }

    public String host() {
        return host;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public int protocol() {
        return connections.login().protocol();
    }

    /** Whether the client is in the database whose names are mapped. Others pass through. */
    boolean isMapped() {
        return connections.login().database() == services.database();
    }

    public Naming naming() {
        return isMapped() ? services.admission().naming() : Naming.NONE;
    }

    public List<Node> primaries() {
        return services.backend().topology().primaries(services.admission().naming());
    }

    public Call answer(Reply reply) {
        return new Answered(this, reply);
    }

    /** A command that takes several steps, or changes the connection's state. It has the client to itself. */
    public Call task(Supplier<CompletableFuture<Reply>> steps) {
        return new Task(this, true, steps);
    }

    /** A command for any node, which waits for no other. */
    public Call anyNode(Request request) {
        return new Task(this, false, () -> askAny(request));
    }

    /** A command for the node of its keys, or for the old tag's node if it has none. */
    public Call call(Statement statement) {
        Lane lane = connections
                .lane(statement.writes(), statement.request().weight())
                .apartIf(statement.mayRunAway());
        if (!BlockingCommand.blocks(statement)) {
            return new Attempt(this, new SingleCommand(this, statement, lane, true), lane).orOnReplica(statement);
        }
        Function<Statement, Call> blocking = pinned -> new Attempt(
                this, new BlockingCommand(this, pinned), lane == Lane.PRIVATE ? lane : Lane.PRIVATE_IF_POSSIBLE);
        if (BlockingCommand.idsToPin(statement).isEmpty() && connections.pool().hasVerdictOn("multi")) {
            return blocking.apply(statement);
        }
        // With no connection of its own it would poll inside MULTI.
        return task(() -> askWhetherMultiIsAllowed()
                .thenCompose(any -> BlockingCommand.pinLastIds(this, statement))
                .thenApply(pinned -> pipeline.continueWith(Stream.of(blocking.apply(pinned)))));
    }

    /** Runs a command with keys, of the proxy's own making, as a step of a task. */
    public CompletableFuture<Reply> run(Request request) {
        Statement statement = Statement.of(services.commands(), request);
        Lane lane = connections.lane(statement.writes(), request.weight());
        return new Attempt(this, new SingleCommand(this, statement, lane, false), lane).runAlone();
    }

    public CompletableFuture<Reply> ask(Node node, Request request) {
        return connections.to(node, Lane.SHARED).ask(request);
    }

    /** Only for a command that changes nothing: it may be sent to several nodes. */
    public CompletableFuture<Reply> askAny(Request request) {
        return askAny(node -> ask(node, request));
    }

    public CompletableFuture<Reply> askAny(Function<Node, CompletableFuture<Reply>> ask) {
        return AnyNode.ask(this, ask);
    }

    public CompletableFuture<List<Reply>> askAll(Request request) {
        return Futures.all(primaries().stream().map(node -> ask(node, request)).toList());
    }

    /** On a shared connection, the commands after a MULTI that the ACL refuses would run one by one. So ask first. */
    public CompletableFuture<Reply> askWhetherMultiIsAllowed() {
        SharedPool pool = connections.pool();
        if (pool.isKnownAllowed("multi")) {
            return completedFuture(Reply.OK);
        }
        return askAny(node -> {
                    NodeConnection connection = connections.to(node, Lane.SHARED);
                    return Futures.unlessError(connection.opened(), ok -> {
                        CompletableFuture<Reply> multi = connection.ask(Multi.MULTI);
                        // An empty EXEC needs no right that could be missing: even a refused one ends the transaction.
                        connection.send(Request.of("EXEC"), Receiver.IGNORE);
                        return multi;
                    });
                })
                .thenApply(reply -> {
                    if (!reply.isError() || reply.isError("NOPERM")) {
                        pool.noteRight("multi", !reply.isError());
                    }
                    return reply;
                });
    }

    /** An error for what a node would have run, and a finding for the jobs. */
    public Reply refuse(String command, String why) {
        services.observer().refused(services.admission().naming(), command, why);
        return Reply.refusal(why);
    }

    /** Notes that the proxy's answer is not quite the node's. */
    public void differs(String command, String how) {
        services.observer().differs(services.admission().naming(), command, how);
    }

    void onRefusal(Reply error) {
        services.counters().add(Counter.ERRORS, 1);
        if (error.isError("TOOLARGE")) {
            refuse(
                    "a large reply",
                    "a reply that must be mapped as a whole was over the limit. Give the proxy a larger heap");
        }
    }

    /** A node has refused the client's login. If the user was removed, the server would have closed the client too. */
    Reply onRefusedLogin(NodeConnection connection) {
        Reply refusal = connection.opened().join();
        if (!connection.node().onTarget() && (refusal.isError("WRONGPASS") || refusal.isError("NOAUTH"))) {
            if (connections.pool().isStillLoggedIn()) {
                differs(
                        "AUTH",
                        "a client needed a new connection to a node after its password had been changed, and had to log in again");
            }
            side.quit();
        }
        return refusal;
    }

    /** Whether the client has got nowhere for so long that its commands should fail rather than wait. */
    public boolean hasStalled() {
        long now = loop().nanoTime();
        stalledSince = stalledSince == 0 ? now : stalledSince;
        return now - stalledSince > services.limits().maxWait().toNanos();
    }

    public void onProgress() {
        stalledSince = 0;
    }

    /** A hold must drain, so during one the replies are read whether or not the client takes them. */
    @Override
    public boolean isCongested() {
        return side.isCongested() && !services.admission().isHolding();
    }

    void onBlocked(@Nullable BlockingCommand command) {
        blocked = command;
    }

    /** Any thread may ask. */
    public boolean isBlocked() {
        return blocked != null && !pipeline.isIdle();
    }

    /** For CLIENT UNBLOCK. Returns whether it was blocked. */
    public boolean unblock(boolean withError) {
        BlockingCommand command = isBlocked() ? blocked : null;
        if (command != null) {
            command.unblock(withError);
        }
        return command != null;
    }

    /** The client will send no more. What it has sent still runs, up to a command that would block. */
    public void hangUp() {
        hungUp = true;
        BlockingCommand command = blocked;
        if (command != null) {
            command.hangUp();
        }
    }

    public boolean hasHungUp() {
        return hungUp;
    }

    String describe() {
        return Naming.key(side.describe() + " as "
                        + connections.login().credentials().user())
                .toString();
    }

    void quit() {
        side.quit();
    }

    void disconnect(String why) {
        side.disconnect(why);
    }
}
