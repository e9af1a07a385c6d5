package dev.retag.proxy.exec.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.Call;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.exec.SingleCommand;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A client's MULTI and WATCH. Commands are kept until EXEC, so that the whole transaction enters the gate once. */
public final class Transaction {
    private static final Reply QUEUED = Reply.simple("QUEUED");
    private static final Reply ABORTED = Reply.error("EXECABORT Transaction discarded because of previous errors.");
    private static final Request UNWATCH = Request.of("UNWATCH");

    private final Executor client;
    private @Nullable List<Statement> queued;
    private List<Watch> watches = List.of();
    private @Nullable Node refusedBy;
    private boolean failed;
    private long weight;

    public Transaction(Executor client) {
        this.client = client;
    }

    public boolean isOpen() {
        return queued != null;
    }

    /** How many commands are queued; -1 outside MULTI. */
    public int size() {
        List<Statement> statements = queued;
        return statements == null ? -1 : statements.size();
    }

    public long weight() {
        return weight;
    }

    public Call begin() {
        if (client.connections().pool().isKnownAllowed("multi")) {
            return client.answer(open());
        }
        return client.task(
                () -> client.askWhetherMultiIsAllowed().thenApply(reply -> reply.isError() ? reply : open()));
    }

    private Reply open() {
        queued = new ArrayList<>();
        return Reply.OK;
    }

    public Call add(Statement statement) {
        Node suspect = QueueCheck.suspect(client, statement, requireNonNull(queued));
        if (suspect == null) {
            return client.answer(queue(statement));
        }
        return client.task(() -> QueueCheck.ask(client, suspect).thenApply(verdict -> {
            refusedBy = verdict.isError() ? suspect : refusedBy;
            return verdict.isError() ? fail(verdict) : queue(statement);
        }));
    }

    private Reply queue(Statement statement) {
        int limit = client.services().limits().frameBytes();
        if (weight + statement.request().weight() > limit) {
            return fail(client.refuse(
                    "MULTI", "a transaction may have " + limit + " bytes at most. Give the proxy a larger heap"));
        }
        weight += statement.request().weight();
        // The client may have been disconnected while the node was asked.
        if (queued != null) {
            queued.add(statement);
        }
        return QUEUED;
    }

    /** Makes the EXEC fail too, if a transaction is open. */
    public Reply fail(Reply error) {
        failed |= isOpen();
        return error;
    }

    /** @param byProxy runs a command that is not for the transaction's node */
    public Call exec(Function<Statement, CompletableFuture<Reply>> byProxy) {
        List<Statement> statements = requireNonNull(queued);
        if (failed) {
            return abort();
        }
        List<Watch> watched = watches;
        List<Statement> onNode =
                statements.stream().filter(Transaction::isForTheNode).toList();
        TransactionCommands commands = new TransactionCommands(client, onNode, watched);
        Attempt attempt = new Attempt(
                        client,
                        commands,
                        watched.isEmpty()
                                ? client.connections()
                                        .lane(commands.writes(), weight)
                                        .apartIf(commands.mayRunAway())
                                : Lane.PRIVATE)
                .following(watched.isEmpty() ? null : TransactionCommands.towardsWatches(onNode, watched));
        reset();
        if (watched.isEmpty() && onNode.size() == statements.size()) {
            return attempt;
        }
        return client.task(() -> around(statements, !watched.isEmpty(), attempt, byProxy)
                .thenApply(reply -> reply.isAggregate() ? reply : unwatch(watched, reply)));
    }

    /** A node that is still busy gives that as the reason. */
    private Call abort() {
        Node node = refusedBy;
        Call aborted = discard(ABORTED);
        return node == null
                ? aborted
                : client.task(() -> QueueCheck.ask(client, node)
                        .thenApply(verdict -> verdict.isError("BUSY") ? Multi.discarded(verdict) : ABORTED));
    }

    private static boolean isForTheNode(Statement statement) {
        return statement.treatment().inMulti() == Treatment.InMulti.ON_NODE
                && (statement.treatment() != Treatment.SCRIPT || statement.script() != null);
    }

    /** Runs the proxy's own commands before and after the node's, so that each sees what it would have seen on a node. */
    private CompletableFuture<Reply> around(
            List<Statement> statements,
            boolean watching,
            Attempt onNode,
            Function<Statement, CompletableFuture<Reply>> byProxy) {
        List<Integer> before = new ArrayList<>();
        List<Integer> after = new ArrayList<>();
        for (int i = 0; i < statements.size(); i++) {
            Statement statement = statements.get(i);
            if (!isForTheNode(statement)) {
                boolean early = mustComeFirst(statement, statements.subList(i + 1, statements.size()));
                boolean cannot = statement.treatment() == Treatment.LOGIN
                        || (watching && statement.treatment() == Treatment.FLUSH)
                        || conflicts(statement, statements.subList(0, i));
                if (early && cannot) {
                    String why = statement.title()
                            + " concerns every node, so it cannot stand between the other commands of a transaction";
                    client.refuse("MULTI " + statement.title(), why);
                    return completedFuture(Reply.refusal("EXECABORT", why));
                }
                (early ? before : after).add(i);
            }
        }
        Map<Integer, Reply> own = new HashMap<>();
        return inTurn(before, statements, own, byProxy)
                .thenCompose(done -> onNode.runAlone())
                .thenCompose(exec -> !exec.isAggregate()
                        ? completedFuture(exec)
                        : inTurn(after, statements, own, byProxy).thenApply(done -> {
                            Iterator<Reply> fromNode = exec.items().iterator();
                            return Reply.array(IntStream.range(0, statements.size())
                                    .mapToObj(i -> own.containsKey(i) ? own.get(i) : fromNode.next())
                                    .toList());
                        }));
    }

    private boolean mustComeFirst(Statement statement, List<Statement> later) {
        boolean otherDatabase = statement.request().is(0, "select")
                && statement.request().count(1) != client.connections().login().database();
        return (otherDatabase || statement.treatment().inMulti() == Treatment.InMulti.BESIDE)
                && conflicts(statement, later);
    }

    /** Whether a command that sees or changes all keys would give another result on the other side of these. */
    private static boolean conflicts(Statement statement, List<Statement> others) {
        return others.stream()
                .anyMatch(other ->
                        other.keys().length > 0 && (other.writes() || statement.treatment() != Treatment.LISTING));
    }

    private static CompletableFuture<Reply> inTurn(
            List<Integer> indexes,
            List<Statement> statements,
            Map<Integer, Reply> replies,
            Function<Statement, CompletableFuture<Reply>> byProxy) {
        CompletableFuture<Reply> last = completedFuture(Reply.OK);
        for (int index : indexes) {
            last = last.thenCompose(earlier -> byProxy.apply(statements.get(index)))
                    .thenApply(reply -> {
                        replies.put(index, reply);
                        return reply;
                    });
        }
        return last;
    }

    /** Ends the transaction and the watches, and answers with this. */
    public Call discard(Reply reply) {
        List<Watch> watched = watches;
        reset();
        return client.answer(unwatch(watched, reply));
    }

    private static Reply unwatch(List<Watch> watched, Reply reply) {
        watched.stream()
                .map(Watch::connection)
                .distinct()
                .filter(NodeConnection::isReady)
                .forEach(connection -> connection.send(UNWATCH, Receiver.IGNORE));
        return reply;
    }

    public CompletableFuture<Reply> watch(Statement statement) {
        Request request = statement.request();
        if (weight + request.weight() > client.services().limits().frameBytes()) {
            return completedFuture(client.refuse("WATCH", "too many keys are watched. Give the proxy a larger heap"));
        }
        weight += request.weight();
        client.watching = true;
        watches = watches.isEmpty() ? new ArrayList<>() : watches;
        return Futures.allOk(IntStream.range(1, request.size())
                .mapToObj(at -> new SingleCommand(
                        client, statement.with(Request.of("WATCH", request.text(at))), Lane.PRIVATE, false))
                .map(command -> new Attempt(client, new Watch.Sending(command, watches::add), Lane.PRIVATE).runAlone())
                .toList());
    }

    public void reset() {
        queued = null;
        watches = List.of();
        client.watching = false;
        refusedBy = null;
        failed = false;
        weight = 0;
    }
}
