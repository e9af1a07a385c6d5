package dev.retag.proxy.commands;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Call;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Services;
import dev.retag.proxy.exec.transaction.Transaction;
import dev.retag.proxy.push.Tracking;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.script.ScriptStore;
import dev.retag.proxy.session.Dispatch;
import dev.retag.proxy.session.Session;
import dev.retag.redis.CommandSpec;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands each command of one loop's clients to the handler for its {@link Treatment}. */
public final class Dispatcher implements Dispatch {
    private static final Set<String> BEFORE_LOGIN = Set.of("auth", "hello", "reset");

    private final Services services;
    private final ScriptCommands scripts;
    private final FunctionCalls functions;
    private final ClientCommands clients;
    private final ClusterCommands cluster;
    private final Map<Long, Session> everyone;

    /**
     * @param everyone the clients of all loops, by id
     * @param announce what cluster clients are told to connect to; null for the address that they came in on
     */
    public Dispatcher(Services services, Map<Long, Session> everyone, @Nullable InetSocketAddress announce) {
        this.services = services;
        this.scripts = new ScriptCommands(services.scripts(), new ScriptStore(services.backend()));
        this.functions = new FunctionCalls(services);
        this.clients = new ClientCommands(everyone);
        this.cluster = new ClusterCommands(announce);
        this.everyone = everyone;
    }

    @Override
    public Call dispatch(Session session, Request request) {
        Executor executor = session.executor();
        // Redis 6.2 does not list QUIT.
        if (request.is(0, "quit")) {
            session.quit();
            return executor.answer(Reply.OK);
        }
        CommandSpec spec = services.commands().find(request);
        session.identity().lastCommand = spec == null ? "NULL" : spec.name();
        Reply malformed = spec == null ? unknown(request) : malformed(spec, request);
        if (spec == null || malformed != null) {
            return refuse(session, requireNonNull(malformed));
        }
        if (!executor.connections().isLoggedIn() && !BEFORE_LOGIN.contains(spec.name())) {
            return executor.task(() -> LoginCommands.logIn(
                            session, executor.connections().login())
                    .thenApply(reply -> reply.isError()
                            ? reply
                            : executor.pipeline().continueWith(Stream.of(dispatch(session, request)))));
        }
        Statement statement = new Statement(request, spec, Treatment.of(spec, request), null);
        if (session.isSubscribed()
                && executor.protocol() == 2
                && statement.treatment() != Treatment.SUBSCRIPTION
                && statement.treatment() != Treatment.ENDING) {
            return executor.answer(
                    request.is(0, "ping") && request.size() < 3
                            ? Reply.strings(List.of("pong", request.size() > 1 ? request.text(1) : ""))
                            : Reply.error(
                                    "ERR Can't execute '" + spec.name()
                                            + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context"));
        }
        Tracking tracking = session.tracking();
        if (tracking != null && statement.treatment() != Treatment.CLIENT) {
            tracking.beforeCommand(statement, session.transaction().isOpen());
        }
        return switch (statement.treatment()) {
            case SCRIPT -> scripts.withText(executor, statement, known -> start(session, known));
            case FUNCTION ->
                functions.resolve(executor, statement, known -> start(session, known), error -> refuse(session, error));
            default -> start(session, statement);
        };
    }

    private static Reply unknown(Request request) {
        StringBuilder arguments = new StringBuilder();
        for (int at = 1; at < request.size() && arguments.length() < 128; at++) {
            arguments.append('\'').append(request.shown(at)).append("' ");
        }
        return Reply.error("ERR unknown command '" + request.shown(0) + "', with args beginning with: " + arguments);
    }

    private static @Nullable Reply malformed(CommandSpec command, Request request) {
        CommandSpec spec =
                command.subcommands().isEmpty() || request.size() < 2 ? command : command.subcommand(request);
        if (spec == null) {
            return Reply.error("ERR unknown subcommand '" + request.shown(1) + "'. Try "
                    + command.name().toUpperCase(Locale.ROOT) + " HELP.");
        }
        return spec.accepts(request)
                ? null
                : Reply.error("ERR wrong number of arguments for '" + spec.name() + "' command");
    }

    private static Call refuse(Session session, Reply error) {
        return session.executor().answer(session.transaction().fail(error));
    }

    private Call start(Session session, Statement statement) {
        Executor executor = session.executor();
        Transaction transaction = session.transaction();
        if (transaction.isOpen() && statement.treatment().inMulti() != Treatment.InMulti.AT_ONCE) {
            scripts.onQueued(statement);
            return transaction.add(statement);
        }
        return switch (statement.treatment()) {
            case KEYED, POP, STREAMS, SORT, EXPORT, FUNCTION, SHARD_PUBLISH, PUBLISH, MODULE ->
                executor.call(statement);
            case SCRIPT ->
                statement.script() == null
                        ? executor.answer(ScriptCommands.refusal(statement.request()))
                        : executor.call(statement);
            case ONE_NODE -> {
                executor.differs(statement.title(), "it concerns only the old tag's node, and shows live names");
                yield executor.call(statement);
            }
            case ANY_NODE -> executor.anyNode(statement.request());
            case TRANSACTION -> transaction(session, statement);
            case UNWATCH -> transaction.discard(Reply.OK);
            case REFUSED ->
                refuse(
                        session,
                        transaction.isOpen() && statement.spec().has("no_multi")
                                ? Reply.error("ERR Command not allowed inside a transaction")
                                : ServerCommands.refuse(executor, statement));
            case CLIENT -> {
                Reply known = clients.answerAtOnce(session, statement.request());
                yield known != null ? executor.answer(known) : executor.task(() -> handle(session, statement));
            }
            default -> executor.task(() -> handle(session, statement));
        };
    }

    /** A command that the proxy carries out itself, alone or for a transaction. */
    private CompletableFuture<Reply> handle(Session session, Statement statement) {
        Executor executor = session.executor();
        Request request = statement.request();
        return switch (statement.treatment()) {
            case LOGIN, ENDING -> LoginCommands.run(session, request);
            case CLIENT -> clients.run(session, request);
            case CLUSTER -> completedFuture(cluster.answer(session, request));
            case LISTING -> Listing.run(executor, request);
            case FLUSH -> Flush.run(session, everyone.values(), request);
            case REPLICA_WAIT -> ReplicaWait.run(executor, request);
            case SUBSCRIPTION -> session.subscriber().run(request);
            case PUBSUB -> PubSubCommands.run(executor, request);
            case SCRIPT_CACHE -> scripts.run(executor, request);
            case SCRIPT -> completedFuture(ScriptCommands.refusal(request));
            case KILL -> ServerCommands.kill(executor, request);
            case INFO -> Info.run(executor, request, everyone.size());
            case EVERYWHERE -> ServerCommands.everywhere(executor, request);
            default -> throw new IllegalArgumentException(statement.treatment() + " is for a node");
        };
    }

    private Call transaction(Session session, Statement statement) {
        Executor executor = session.executor();
        Transaction transaction = session.transaction();
        String name = statement.spec().name();
        if (!transaction.isOpen()) {
            return switch (name) {
                case "multi" -> transaction.begin();
                case "watch" -> executor.task(() -> transaction.watch(statement));
                default -> executor.answer(Reply.error("ERR " + name.toUpperCase(Locale.ROOT) + " without MULTI"));
            };
        }
        return switch (name) {
            case "exec" -> transaction.exec(queued -> handle(session, queued));
            case "discard" -> transaction.discard(Reply.OK);
            case "multi" -> executor.answer(Reply.error("ERR MULTI calls can not be nested"));
            default -> executor.answer(Reply.error("ERR WATCH inside MULTI is not allowed"));
        };
    }
}
