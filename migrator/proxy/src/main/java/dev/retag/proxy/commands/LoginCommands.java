package dev.retag.proxy.commands;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.session.Session;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.Login;
import dev.retag.proxy.upstream.SharedPool;
import dev.retag.proxy.upstream.SharedPools;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** AUTH, HELLO, SELECT and RESET. The server judges every login, also when a connection with it is open already. */
final class LoginCommands {
    private LoginCommands() {}

    static CompletableFuture<Reply> run(Session session, Request request) {
        Login login = session.executor().connections().login();
        return switch (request.word(0)) {
            case "auth" -> auth(session, login, request);
            case "hello" -> hello(session, login, request);
            case "select" -> select(session, login, request);
            default -> {
                session.reset();
                session.identity().name = "";
                yield completedFuture(Reply.simple("RESET"));
            }
        };
    }

    private static CompletableFuture<Reply> auth(Session session, Login login, Request request) {
        if (request.size() > 3) {
            return completedFuture(Reply.error("ERR syntax error"));
        }
        Credentials credentials = new Credentials(
                request.size() == 3 ? request.text(1) : Credentials.NONE.user(), request.text(request.size() - 1));
        return change(session, login.withCredentials(credentials));
    }

    private static CompletableFuture<Reply> hello(Session session, Login login, Request request) {
        if (request.size() > 1 && !request.text(1).matches("-?\\d{1,18}")) {
            return completedFuture(Reply.error("ERR Protocol version is not an integer or out of range"));
        }
        long protocol = request.size() > 1 ? request.count(1) : login.protocol();
        if (protocol != 2 && protocol != 3) {
            return completedFuture(Reply.error("NOPROTO unsupported protocol version"));
        }
        Credentials credentials = null;
        String name = session.identity().name;
        for (int at = 2; at < request.size(); ) {
            if (request.is(at, "auth") && at + 2 < request.size()) {
                credentials = new Credentials(request.text(at + 1), request.text(at + 2));
                at += 3;
            } else if (request.is(at, "setname") && at + 1 < request.size()) {
                name = request.text(at + 1);
                at += 2;
            } else {
                return completedFuture(Reply.error("ERR Syntax error in HELLO option '" + request.shown(at) + "'"));
            }
        }
        if (!ClientCommands.isName(name)) {
            return completedFuture(ClientCommands.BAD_NAME);
        }
        String newName = name;
        // With the password that is in force already, a HELLO must go on working after that password has been changed.
        boolean same = credentials == null
                && protocol == login.protocol()
                && session.executor().connections().isLoggedIn();
        CompletableFuture<Reply> greeting = same
                ? session.executor().askAny(Request.of("HELLO", Long.toString(protocol)))
                : logIn(
                        session,
                        login.withProtocol((int) protocol)
                                .withCredentials(requireNonNullElse(credentials, login.credentials())));
        return Futures.unlessError(greeting, reply -> {
            session.identity().name = newName;
            List<Reply> items = reply.items();
            for (int i = 0; i + 1 < items.size(); i += 2) {
                if (items.get(i).text().equals("id")) {
                    items.set(i + 1, Reply.integer(session.identity().id));
                }
            }
            return completedFuture(reply.withItems(items));
        });
    }

    private static CompletableFuture<Reply> select(Session session, Login login, Request request) {
        long database = request.count(1);
        if (database < 0 || database > Integer.MAX_VALUE) {
            return completedFuture(Reply.error(
                    request.text(1).matches("-?\\d+")
                            ? "ERR DB index is out of range"
                            : "ERR value is not an integer or out of range"));
        }
        return database == login.database()
                ? completedFuture(Reply.OK)
                : change(session, login.withDatabase((int) database));
    }

    static CompletableFuture<Reply> change(Session session, Login login) {
        return logIn(session, login).thenApply(reply -> reply.isError() ? reply : Reply.OK);
    }

    /** Gives the server's HELLO. A client whose login is refused keeps the one it had. */
    static CompletableFuture<Reply> logIn(Session session, Login login) {
        SharedPools pools = session.executor().services().pools();
        SharedPool pool = pools.acquire(login);
        return session.executor()
                .askAny(node -> pool.shared().to(node).ask(login.hello()))
                .thenCompose(reply -> {
                    if (reply.isError()) {
                        pools.release(pool);
                        return completedFuture(login.explain(reply));
                    }
                    pool.accept();
                    return session.logIn(pool).thenApply(done -> reply);
                });
    }
}
