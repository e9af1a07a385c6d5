package dev.retag.proxy.exec.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.MappedCommand;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.exec.Submission;
import dev.retag.proxy.exec.split.SplitTransaction;
import dev.retag.proxy.observe.Observer;
import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.CommandRouter;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.RunRecord;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.route.Treatment;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A whole transaction, written in one piece from MULTI to EXEC. */
public final class TransactionCommands implements Submission {
    private final Executor client;
    private final List<Statement> statements;
    private final List<Watch> watches;
    private final Multi multi = new Multi();
    private List<MappedCommand> commands = List.of();
    private boolean observed;
    private boolean sent;

    public TransactionCommands(Executor client, List<Statement> statements, List<Watch> watches) {
        this.client = client;
        this.statements = statements;
        this.watches = watches;
    }

    /** While a slot moves, its owner is not where imported keys are watched. Any other key may still be on the owner. */
    static @Nullable Redirect towardsWatches(List<Statement> statements, List<Watch> watches) {
        Set<Key> imported = watches.stream()
                .filter(Watch::imported)
                .map(watch -> watch.key().asked())
                .collect(Collectors.toSet());
        boolean all = !imported.isEmpty()
                && watches.stream().allMatch(Watch::imported)
                && statements.stream().allMatch(each -> imported.containsAll(List.of(each.keys())));
        return all ? new Redirect(watches.get(0).connection().node(), true) : null;
    }

    /** Clients try again after a null EXEC, which is what a watch that no longer stands calls for. */
    @Override
    public CommandRoute route(Naming naming) {
        List<Key> watched = watches.stream().map(watch -> watch.key().asked()).toList();
        CommandRoute route = CommandRouter.route(
                watched, statements, naming, client.services().database());
        if (!watches.isEmpty() && (sent || watches.stream().anyMatch(watch -> watch.isBroken(naming)))) {
            return new CommandRoute.Refuse(route.keys(), Reply.nilArray(client.protocol()));
        }
        if (!observed) {
            observed = true;
            observe(watched, route.keys());
        }
        return route;
    }

    private void observe(List<Key> watched, Placement keys) {
        Observer observer = client.services().observer();
        for (Statement statement : statements) {
            if (keys.isPending() || statement.treatment() != Treatment.KEYED) {
                observer.onCommand(
                        client.connections().pool().dialling(),
                        statement,
                        Placement.of(keys.naming(), statement.keys()));
            }
        }
        observer.onTransaction(watched, statements, keys, client.host());
        if (keys.naming().hasIndependent() && keys.isPending() && keys.isParted()) {
            client.services().preview().check(client, null, keys);
        }
    }

    @Override
    public List<Statement> statements() {
        return statements;
    }

    @Override
    public boolean writes() {
        for (Statement statement : statements) {
            if (statement.writes()) {
                return true;
            }
        }
        return false;
    }

    boolean mayRunAway() {
        for (Statement statement : statements) {
            if (statement.mayRunAway()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void send(NodeConnection to, Placement keys, boolean asking, Attempt attempt) {
        sent = true;
        if (!watches.stream().allMatch(watch -> watch.connection().equals(to))) {
            attempt.fail(Reply.nilArray(client.protocol()));
            return;
        }
        commands = new ArrayList<>(statements.size());
        List<Frames> frames = new ArrayList<>(statements.size());
        for (Statement statement : statements) {
            MappedCommand command =
                    MappedCommand.inTransaction(client, statement, Placement.of(keys.naming(), statement.keys()), keys);
            commands.add(command);
            frames.add(command.frames());
        }
        multi.send(to, asking, frames, attempt);
    }

    @Override
    public Reply cause(Reply error) {
        return multi.cause(error);
    }

    /** A dash at the start of a line may be an error that names a key. */
    @Override
    public boolean isVerbatim(byte[] bytes, int from, int to) {
        boolean errors = false;
        for (int at = from; at < to && !errors; at++) {
            errors = bytes[at] == '-' && (at == from || bytes[at - 1] == '\n');
        }
        return !errors && mapsNoReply() && !mayRunAway();
    }

    private boolean mapsNoReply() {
        for (MappedCommand command : commands) {
            if (command.mapsReplies()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public CompletableFuture<Reply> complete(Reply reply) {
        if (!reply.isAggregate()) {
            return completedFuture(multi.explain(reply, client));
        }
        List<Reply> results = reply.items();
        for (int i = 0; i < results.size(); i++) {
            RunRecord runs = statements.get(i).runs();
            if (runs != null) {
                results.get(i).sendTo(runs::onReply);
            }
            results.set(i, commands.get(i).reply(results.get(i)));
        }
        return completedFuture(reply.withItems(results));
    }

    @Override
    public @Nullable Reply head(Reply head) {
        return mapsNoReply() ? head : null;
    }

    @Override
    public CompletableFuture<Reply> spread(CommandRoute route, Attempt attempt) {
        long bytes = statements.stream()
                .mapToLong(statement -> statement.request().weight())
                .sum();
        Lane lane = watches.isEmpty() ? client.connections().lane(true, 2 * bytes) : Lane.PRIVATE;
        return new SplitTransaction(client, statements, watches, route.keys(), lane)
                .run()
                .thenApply(reply -> reply.isError() && !reply.isRefusal() ? Multi.discarded(reply) : reply);
    }
}
