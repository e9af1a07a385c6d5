package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Call;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.script.ScriptCache;
import dev.retag.proxy.script.ScriptStore;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The texts of scripts: SCRIPT LOAD, EXISTS and FLUSH, and finding the one that an EVALSHA means. */
final class ScriptCommands {
    private final ScriptCache cache;
    private final ScriptStore store;

    ScriptCommands(ScriptCache cache, ScriptStore store) {
        this.cache = cache;
        this.store = store;
    }

    /** Goes on with the statement and its script, or with no script if there is to be a {@link #refusal}. */
    Call withText(Executor client, Statement statement, Function<Statement, Call> next) {
        Request request = statement.request();
        if (!countsItsKeys(request)) {
            return next.apply(statement);
        }
        ScriptText known = statement.spec().name().startsWith("evalsha")
                ? cache.find(request.word(1))
                : cache.remember(request.bytes(1), store::keepEvaluated);
        return known != null
                ? next.apply(statement.running(known))
                : client.task(() -> find(request.word(1))
                        .thenApply(found -> client.pipeline()
                                .continueWith(Stream.of(
                                        next.apply(found.map(statement::running).orElse(statement))))));
    }

    /** The words that the prelude needs could make a wrong count look right, so the count is judged here. */
    static boolean countsItsKeys(Request request) {
        return request.count(2) >= 0 && request.count(2) <= request.size() - 3;
    }

    static Reply refusal(Request request) {
        if (countsItsKeys(request)) {
            return Executor.NO_SCRIPT;
        }
        return Reply.error(
                request.count(2) >= 0
                        ? "ERR Number of keys can't be greater than number of args"
                        : request.text(2).matches("-\\d+")
                                ? "ERR Number of keys can't be negative"
                                : "ERR value is not an integer or out of range");
    }

    private CompletableFuture<Optional<ScriptText>> find(String sha) {
        ScriptText known = cache.find(sha);
        return known != null || sha.length() != 40
                ? completedFuture(Optional.ofNullable(known))
                : store.find(sha).thenApply(text -> text.map(source -> cache.remember(source, script -> {})));
    }

    /** An EVALSHA later in the same transaction must find it. */
    void onQueued(Statement statement) {
        if (statement.treatment() == Treatment.SCRIPT_CACHE
                && statement.request().is(1, "load")
                && statement.request().size() == 3) {
            cache.remember(statement.request().bytes(2), script -> {});
        }
    }

    /** A node is asked first: it judges the user's rights, and reports a syntax error in the client's own terms. */
    CompletableFuture<Reply> run(Executor client, Request request) {
        if (request.is(1, "flush")) {
            return Futures.unlessError(
                    ServerCommands.everywhere(client, request),
                    ok -> store.clear().thenApply(cleared -> {
                        cache.clear();
                        return ok;
                    }));
        }
        return Futures.unlessError(
                client.askAny(request),
                reply -> request.is(1, "load")
                        ? store.keepLoaded(cache.remember(request.bytes(2), script -> {}))
                                .thenApply(kept -> reply)
                        : Futures.all(IntStream.range(2, request.size())
                                        .mapToObj(at -> find(request.word(at)))
                                        .toList())
                                .thenApply(found -> Reply.array(found.stream()
                                        .map(script -> Reply.integer(script.isPresent() ? 1 : 0))
                                        .toList())));
    }
}
