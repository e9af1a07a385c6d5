package dev.retag.proxy.observe;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Key;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Finds out whether a user may do to the new names what it does to the old. The server judges a command's keys when it
 * is queued, so the command is sent with its new names inside a MULTI, on a connection that is then closed.
 */
final class RightsCheck {
    private record Case(String user, String job, int rule, boolean writes, Node node) {}

    private final Backend backend;
    private final Observer observer;
    private final Recently<Case> checked = new Recently<>(Duration.ofSeconds(30));

    RightsCheck(Backend backend, Observer observer) {
        this.backend = backend;
        this.observer = observer;
    }

    void check(Login login, Statement statement, Placement keys) {
        Location key = keys.get(0);
        JobNames job = key.job();
        Node node = key.isPending() ? backend.topology().owner(key.eventualPlace()) : null;
        if (job == null || node == null) {
            return;
        }
        int rule = job.mapping().rules().size() == 1 ? 0 : job.mapping().ruleOf(key.oldName());
        if (checked.isDue(
                new Case(login.credentials().user(), job.job(), rule, statement.writes(), node),
                backend.loop().nanoTime())) {
            NodeConnection connection = backend.connect(node, login, Purpose.PRIVATE);
            Futures.then(isDenied(connection, login, statement, keys), denied -> {
                connection.retire();
                if (denied) {
                    observer.lacksRight(List.of(job), login, List.of(key.oldName()), "");
                }
            });
        }
    }

    private CompletableFuture<Boolean> isDenied(
            NodeConnection connection, Login login, Statement statement, Placement keys) {
        return connection.ask(Request.of("MULTI")).thenCompose(multi -> {
            if (connection.wasRefused()) {
                return connection.node().onTarget() ? logsInAtHome(login, keys.naming()) : completedFuture(false);
            }
            // Outside a MULTI the command would run, so such a user is asked about a harmless read.
            Function<Function<Location, Key>, Request> probe = name -> multi.isError()
                    ? Request.of("TYPE", Naming.text(name.apply(keys.get(0))))
                    : statement.withKeys(keys.all().stream().map(name).toList());
            return connection
                    .ask(probe.apply(Location::eventual))
                    .thenCombine(
                            connection.ask(probe.apply(Location::live)),
                            (renamed, old) -> renamed.isError("NOPERM")
                                    && (!old.isError("NOPERM")
                                            || (connection.node().onTarget() && !multi.isError())));
        });
    }

    /** A password that fails on both clusters has only been changed since its client logged in. */
    private CompletableFuture<Boolean> logsInAtHome(Login login, Naming naming) {
        NodeConnection connection = backend.connect(backend.defaultNode(naming), login, Purpose.PRIVATE);
        return connection.opened().thenApply(reply -> {
            connection.retire();
            return !reply.isError();
        });
    }
}
