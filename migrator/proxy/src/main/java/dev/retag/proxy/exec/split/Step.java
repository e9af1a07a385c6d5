package dev.retag.proxy.exec.split;

import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.exec.Lane;
import dev.retag.proxy.exec.Multi;
import dev.retag.proxy.exec.Submission;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** One step of an operation across tags: commands that are written under live names already. */
final class Step implements Submission {
    /** Writes the commands. The reply to the last must go to the receiver. */
    interface Sender {
        void send(NodeConnection to, boolean asking, Multi multi, Receiver last);
    }

    private final Function<Naming, CommandRoute> route;
    private final boolean writes;
    private final Sender sender;
    private final Multi multi = new Multi();
    private Function<Reply, CompletableFuture<Reply>> then = CompletableFuture::completedFuture;

    private Step(Function<Naming, CommandRoute> route, boolean writes, Sender sender) {
        this.route = route;
        this.writes = writes;
        this.sender = sender;
    }

    /** It takes a ticket for these keys. If the naming has changed it is not sent, and gives {@link Attempt#ROUTE_AGAIN}. */
    static Step admitted(Placement keys, boolean buildsNames, boolean writes, Sender sender) {
        return new Step(
                naming -> naming.equals(keys.naming())
                        ? new CommandRoute.Single(keys, buildsNames)
                        : new CommandRoute.Refuse(keys, Attempt.ROUTE_AGAIN),
                writes,
                sender);
    }

    /** It runs under the ticket of its operation's main part. */
    static Step at(int place, boolean writes, Sender sender) {
        return new Step(naming -> new CommandRoute.Single(Placement.at(naming, place), false), writes, sender);
    }

    static Sender command(List<String> words) {
        return (to, asking, multi, last) -> {
            if (asking) {
                to.send(Redirect.ASKING, Receiver.IGNORE);
            }
            to.send(Request.of(words), last);
        };
    }

    /** What follows while the ticket is held. A transaction that was not queued gives the error that says why. */
    Step then(Function<Reply, CompletableFuture<Reply>> next) {
        then = next;
        return this;
    }

    CompletableFuture<Reply> run(Executor client, Lane lane) {
        return new Attempt(client, this, lane).runAlone();
    }

    @Override
    public CommandRoute route(Naming naming) {
        return route.apply(naming);
    }

    @Override
    public boolean writes() {
        return writes;
    }

    @Override
    public void send(NodeConnection to, Placement keys, boolean asking, Attempt attempt) {
        sender.send(to, asking, multi, attempt);
    }

    @Override
    public Reply cause(Reply error) {
        return multi.cause(error);
    }

    @Override
    public boolean isVerbatim(byte[] bytes, int from, int to) {
        return false;
    }

    @Override
    public CompletableFuture<Reply> complete(Reply reply) {
        return then.apply(multi.cause(reply));
    }
}
