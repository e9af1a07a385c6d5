package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.proxy.exec.Call;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Services;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.CommandRouter;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.StoredFunction;
import dev.retag.proxy.script.FunctionCache;
import dev.retag.proxy.script.FunctionCache.Listed;
import dev.retag.proxy.upstream.SharedPool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * FCALL. The node's libraries show whether a function builds key names. One that may build an old name is sent as a
 * script, where the prelude maps it. Any other goes as it is.
 */
final class FunctionCalls {
    private static final Request LIST = Request.of("FUNCTION", "LIST", "WITHCODE");

    /** A library that is changed round this proxy is taken up within this time. */
    private static final long FRESH = MILLISECONDS.toNanos(1000);

    private static final String RIGHT = "fcall as eval";
    private static final List<Request> RIGHT_PROBES =
            List.of(Request.of("EVAL", "return 1", "0"), Request.of("FCALL", "retag_none", "0"));

    private record Asked(Node node, int changes) {}

    private final Services services;
    private final FunctionCache cache;
    private final Map<Asked, CompletableFuture<Reply>> unanswered = new HashMap<>();

    FunctionCalls(Services services) {
        this.services = services;
        this.cache = services.scripts().functions();
    }

    /** Goes on with the statement that is to run. */
    Call resolve(Executor client, Statement call, Function<Statement, Call> next, Function<Reply, Call> refuse) {
        if (!ScriptCommands.countsItsKeys(call.request())) {
            return next.apply(call);
        }
        Placement keys = Placement.of(client.naming(), call.keys());
        Node owner = keys.size() == 0 ? null : services.backend().topology().owner(keys.place());
        Node node = owner != null ? owner : services.backend().defaultNode(client.naming());
        boolean nearOldNames = CommandRouter.nearOldNames(keys);
        Listed listed = cache.of(node);
        long age = listed == null || listed.changes() != cache.changes()
                ? Long.MAX_VALUE
                : services.loop().nanoTime() - listed.askedAt();
        if (age > FRESH / 2) {
            Futures.then(refresh(node), reply -> {});
        }
        StoredFunction function = find(listed, call);
        boolean unlisted = function == null && (listed == null || !listed.text().startsWith("-"));
        if (!nearOldNames) {
            return next.apply(function == null ? call : call.calling(function));
        }
        if (age <= FRESH && !unlisted && !needsVerdict(client, function)) {
            return next.apply(choose(client, call, function));
        }
        return client.task(() -> (age <= FRESH && !unlisted ? completedFuture(Reply.OK) : refresh(node))
                .thenCompose(reply -> {
                    StoredFunction found = find(cache.of(node), call);
                    // While the node cannot be asked, the call waits for it like any other, with what was known.
                    return Futures.unlessError(
                                    completedFuture(found != null ? Reply.OK : reply),
                                    ok -> needsVerdict(client, found) ? askForVerdict(client) : completedFuture(ok))
                            .thenApply(outcome -> client.pipeline()
                                    .continueWith(Stream.of(
                                            outcome.isError()
                                                    ? refuse.apply(outcome)
                                                    : next.apply(choose(client, call, found)))));
                }));
    }

    private static @Nullable StoredFunction find(@Nullable Listed listed, Statement call) {
        return listed == null ? null : listed.byName().get(call.request().word(1));
    }

    /** OK also if the proxy's user may not list functions. None is known then. */
    private CompletableFuture<Reply> refresh(Node node) {
        Asked asked = new Asked(node, cache.changes());
        CompletableFuture<Reply> known = unanswered.get(asked);
        if (known != null) {
            return known;
        }
        long now = services.loop().nanoTime();
        CompletableFuture<Reply> answer = services.backend()
                .askAsProxy(node, LIST)
                .thenApply(reply -> {
                    if (reply.isError("BUSY") || reply.isError("LOADING")) {
                        return reply;
                    }
                    if (reply.isRefusal()) {
                        return Reply.refusal(
                                "the command was not run, because " + node + " does not list its functions");
                    }
                    cache.remember(node, reply, now, asked.changes());
                    return Reply.OK;
                });
        unanswered.put(asked, answer);
        return answer.whenComplete((reply, failure) -> unanswered.remove(asked));
    }

    private static boolean needsPrelude(StoredFunction function) {
        return !function.library().isPlain() && function.library().runsAsScript();
    }

    private static boolean needsVerdict(Executor client, @Nullable StoredFunction function) {
        return function != null
                && needsPrelude(function)
                && !client.connections().pool().hasVerdictOn(RIGHT);
    }

    private static CompletableFuture<Reply> askForVerdict(Executor client) {
        SharedPool pool = client.connections().pool();
        return Futures.all(RIGHT_PROBES.stream().map(client::askAny).toList()).thenApply(replies -> {
            Reply failure =
                    Reply.merge(replies.stream().filter(Reply::isRefusal).toList(), all -> Reply.OK);
            if (!failure.isError()) {
                pool.noteRight(RIGHT, replies.stream().noneMatch(reply -> reply.isError("NOPERM")));
            }
            return failure;
        });
    }

    private Statement choose(Executor client, Statement call, @Nullable StoredFunction function) {
        if (function == null) {
            return call;
        }
        if (!needsPrelude(function) || !client.connections().pool().isKnownAllowed(RIGHT)) {
            return call.calling(function);
        }
        client.differs(
                call.title(),
                "it builds key names, so it runs as a script: SCRIPT KILL stops it, and a library that is loaded round this proxy is taken up within a second");
        Request request = call.request();
        return Statement.of(services.commands(), request.with(0, request.is(0, "fcall") ? "EVAL" : "EVAL_RO"))
                .running(function.asScript(services.commands()));
    }
}
