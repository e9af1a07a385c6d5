package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Route;
import dev.retag.proxy.route.Router;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.ScriptCall;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command outside a transaction. */
final class SingleCommand implements Submission {
    private final Executor client;
    private final Statement statement;
    private final Lane lane;
    private final boolean watched;
    private @Nullable MappedCommand mapped;
    private @Nullable NodeConnection connection;

    /** The key that a script with no keys has asked to be sent to. */
    private @Nullable Key firstKey;

    private boolean observed;
    private boolean sentBySha;
    private boolean asText;

    /** @param watched whether the observer is to see it. It does not see the parts of a command again */
    SingleCommand(Executor client, Statement statement, Lane lane, boolean watched) {
        this.client = client;
        this.statement = statement;
        this.lane = lane;
        this.watched = watched;
    }

    @Override
    public Route route(Naming naming) {
        if (firstKey != null) {
            return new Route.Single(Placement.of(naming, new Key[] {firstKey}), true);
        }
        Route route = Router.route(statement, naming, client.services().database());
        if (watched && !observed) {
            observed = true;
            client.services().observer().onCommand(client.connections().pool().dialling(), statement, route.keys());
            client.services().observer().onOperation(statement, route.keys(), client.host());
        }
        return route;
    }

    @Override
    public List<Statement> statements() {
        return watched ? List.of(statement) : List.of();
    }

    @Override
    public boolean writes() {
        return statement.writes();
    }

    @Override
    public boolean isExclusive() {
        return statement.keys().length == 0 && statement.buildsNames();
    }

    /** An EVAL is sent by its SHA, and its client would not know what to do with a NOSCRIPT. */
    @Override
    public @Nullable Object guard(Placement keys) {
        ScriptText script = statement.script();
        return script != null && !isBySha() && script.needsPrelude(keys.naming(), keys.size()) ? script : null;
    }

    private boolean isBySha() {
        return statement.spec().name().startsWith("evalsha");
    }

    /** Whether the client sent a SHA, and the node had lost the script. */
    boolean lostItsScript() {
        return asText && isBySha();
    }

    @Override
    public void send(NodeConnection to, Placement keys, boolean asking, Attempt attempt) {
        mapped = new MappedCommand(
                client, statement, firstKey == null ? keys : Placement.of(keys.naming(), statement.keys()), keys);
        connection = to;
        ScriptCall script = mapped.script();
        sentBySha = script != null && loadIfWorthIt(script, to);
        if (asking) {
            to.send(Redirect.ASKING, Receiver.IGNORE);
        }
        to.send(script != null && sentBySha ? script.frames(true) : mapped.frames(), attempt);
    }

    /** A text that an application sends only once is not loaded, since a node never evicts a loaded script. */
    private boolean loadIfWorthIt(ScriptCall script, NodeConnection to) {
        if (asText
                || !(isBySha()
                        || (script.hasPrelude() && !client.connections().pool().isKnownDenied("evalsha")))) {
            return false;
        }
        int uses = to.countUse(script.sha());
        if (uses == (isBySha() ? 1 : 2)) {
            to.send(Request.of("SCRIPT", "LOAD", script.text()), Receiver.IGNORE);
        }
        return uses > 1 || isBySha();
    }

    @Override
    public long retryAfter(byte[] bytes, int from, int to) {
        if (bytes[from] != '-' || statement.script() == null) {
            return NO_RETRY;
        }
        Reply error = Reply.copyOf(bytes, from, to);
        boolean denied = sentBySha
                && !isBySha()
                && error.isError("NOPERM")
                && error.text().contains("'evalsha");
        if (denied || (sentBySha && error.isError("NOSCRIPT No matching script"))) {
            asText = true;
            requireNonNull(connection).forgetScripts();
            if (denied) {
                client.connections().pool().noteRight("evalsha", false);
            }
            return 0;
        }
        if (firstKey == null && statement.keys().length == 0) {
            firstKey = ScriptCall.reroute(error);
            return firstKey == null ? NO_RETRY : 0;
        }
        return NO_RETRY;
    }

    @Override
    public boolean isVerbatim(byte[] bytes, int from, int to) {
        return requireNonNull(mapped).isVerbatim(bytes, from, to);
    }

    @Override
    public CompletableFuture<Reply> complete(Reply reply) {
        return completedFuture(requireNonNull(mapped).reply(reply));
    }

    @Override
    public @Nullable Reply head(Reply head) {
        return requireNonNull(mapped).head(head);
    }

    @Override
    public CompletableFuture<Reply> spread(Route route) {
        return route instanceof Route.Scatter
                ? Scatter.run(client, statement, route.keys(), lane)
                : completedFuture(Reply.refusal("CROSSSLOT", "the keys no longer share a slot"));
    }
}
