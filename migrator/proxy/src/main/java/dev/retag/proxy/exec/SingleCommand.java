package dev.retag.proxy.exec;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.exec.split.Landing;
import dev.retag.proxy.exec.split.SplitOperands;
import dev.retag.proxy.exec.split.SplitScript;
import dev.retag.proxy.exec.split.SplitTransaction;
import dev.retag.proxy.journal.JournalWriter;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.CommandRouter;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.RunRecord;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.script.ScriptCall;
import dev.retag.proxy.script.ScriptReport;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import dev.retag.redis.journal.WriterRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command outside a transaction. */
public final class SingleCommand implements Submission {
    private final Executor client;
    private final Statement statement;
    private final Lane lane;
    private final boolean watched;
    private @Nullable MappedCommand mapped;
    private @Nullable NodeConnection connection;
    private @Nullable Placement placement;

    /** The key that a script with no keys has asked to be sent to. */
    private @Nullable Key firstKey;

    /** For a script whose KEYS are in several tags: where it runs, and what its user must be allowed. */
    private @Nullable Placement pinned;

    private String checks = "";
    private JournalWriter.@Nullable NewEntry entry;
    private boolean observed;
    private boolean sentBySha;
    private boolean asText;

    /** @param watched whether the observer is to see it. It does not see the parts of a command again */
    public SingleCommand(Executor client, Statement statement, Lane lane, boolean watched) {
        this.client = client;
        this.statement = statement;
        this.lane = lane;
        this.watched = watched;
    }

    public SingleCommand runningAt(Placement keys, String rights) {
        pinned = keys;
        checks = rights;
        return this;
    }

    @Override
    public CommandRoute route(Naming naming) {
        cancelEntry();
        if (pinned != null) {
            return naming.equals(pinned.naming())
                    ? new CommandRoute.Single(pinned, statement.buildsNames())
                    : new CommandRoute.Refuse(pinned, Attempt.ROUTE_AGAIN);
        }
        if (firstKey != null) {
            return new CommandRoute.Single(Placement.of(naming, new Key[] {firstKey}), true);
        }
        CommandRoute route =
                CommandRouter.route(statement, naming, client.services().database());
        if (watched && !observed) {
            observed = true;
            client.services().observer().onCommand(client.connections().pool().dialling(), statement, route.keys());
            client.services().observer().onOperation(statement, route.keys(), client.host());
            if (naming.hasIndependent()
                    && route.keys().isPending()
                    && route.keys().isParted()) {
                client.services().preview().check(client, statement, route.keys());
            }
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
        ScriptText script = statement.script();
        return (lane != Lane.SHARED && statement.mayRunAway())
                || (statement.buildsNames()
                        && (statement.keys().length == 0 || (script != null && script.hasPutOff())));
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
        ScriptText text = statement.script();
        if (text != null
                && SplitScript.mayPutOff(text, keys)
                && !client.services().journal().isDenied()) {
            entry = client.services().journal().open(keys.place(), List.of(), WriterRecord.ANY_COMMANDS);
        }
        Placement declared = firstKey == null ? keys : Placement.of(keys.naming(), statement.keys());
        mapped = MappedCommand.alone(client, statement, declared, keys, entry == null ? "" : entry.forScript(checks));
        placement = keys;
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
        noteRun(bytes, from, to);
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
        boolean verbatim = requireNonNull(mapped).isVerbatim(bytes, from, to);
        if (verbatim) {
            cancelEntry();
        }
        return verbatim;
    }

    private void noteRun(byte[] bytes, int from, int to) {
        RunRecord runs = statement.runs();
        if (runs != null) {
            runs.onReply(bytes, from, to);
        }
    }

    /** The script did not run, or has put nothing off. */
    private void cancelEntry() {
        if (entry != null) {
            client.services().journal().cancel(entry);
            entry = null;
        }
    }

    @Override
    public CompletableFuture<Reply> complete(Reply reply) {
        MappedCommand command = requireNonNull(mapped);
        JournalWriter.NewEntry written = entry;
        if (written == null || !(reply.isError() || ScriptReport.isReport(reply))) {
            cancelEntry();
            return completedFuture(command.reply(reply));
        }
        if (reply.isError()) {
            return Landing.afterError(client, written, command.reply(reply), lane);
        }
        ScriptReport report = command.report(reply);
        if (pinned == null && !report.journal().isEmpty()) {
            requireNonNull(statement.script()).notePutOff();
        }
        return SplitScript.finish(client, written, report, requireNonNull(placement), lane);
    }

    @Override
    public @Nullable Reply head(Reply head) {
        head.sendTo(this::noteRun);
        Reply beginning = requireNonNull(mapped).head(head);
        if (beginning != null) {
            cancelEntry();
        }
        return beginning;
    }

    @Override
    public CompletableFuture<Reply> spread(CommandRoute route, Attempt attempt) {
        Placement keys = route.keys();
        return switch (statement.splitting()) {
            case VALUES, COUNTS -> Scatter.run(client, statement, keys, lane, attempt);
            case PAIRS ->
                new SplitTransaction(client, List.of(statement), List.of(), keys, lane)
                        .run()
                        .thenApply(exec -> exec.isAggregate() ? exec.items().get(0) : exec);
            case SCRIPT -> SplitScript.run(client, statement, keys, lane);
            case OPERANDS, TRANSFER -> new SplitOperands(client, statement, keys, lane).run();
            case NEVER -> throw new IllegalArgumentException("It has no route across tags");
        };
    }
}
