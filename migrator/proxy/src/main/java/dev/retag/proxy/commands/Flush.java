package dev.retag.proxy.commands;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.exec.Executor;
import dev.retag.proxy.push.Tracking;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.session.Session;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * FLUSHDB and FLUSHALL. A real flush would take the gate and the receipts with it, so the live keys are deleted page by
 * page, through the gate like any other delete. A job sees to their copies.
 */
final class Flush {
    private Flush() {}

    static CompletableFuture<Reply> run(Session session, Collection<Session> everyone, Request request) {
        Executor client = session.executor();
        if (request.size() > 2 || (request.size() == 2 && !request.is(1, "sync") && !request.is(1, "async"))) {
            return completedFuture(Reply.error("ERR syntax error"));
        }
        // With an option that no server has, it is judged by the ACL and then refused.
        return client.askAny(Request.of(request.text(0), "retag-asks-only")).thenCompose(verdict -> {
            if (!verdict.isError("ERR syntax error")) {
                return completedFuture(verdict);
            }
            client.differs(
                    request.word(0).toUpperCase(Locale.ROOT),
                    "it deletes the keys of the client's database page by page, which is not atomic and raises a del event for each");
            Tracking own = session.tracking();
            if (own != null) {
                own.expectFlush();
            }
            return new KeyPages(client, "*", KeyPages.LARGE_PAGES)
                    .forEach(
                            page -> page.keys().isEmpty()
                                    ? completedFuture(Optional.empty())
                                    : client.run(Request.of(Stream.concat(Stream.of("UNLINK"), page.keys().stream())
                                                    .toList()))
                                            .thenApply(
                                                    reply -> Optional.of(reply).filter(Reply::isError)),
                            () -> Reply.OK)
                    .whenComplete((reply, failure) -> everyone.stream()
                            .filter(each -> each.tracking() != null)
                            .forEach(each -> each.loop().execute(() -> flushCache(each, each.equals(session)))));
        });
    }

    private static void flushCache(Session session, boolean own) {
        Tracking tracking = session.tracking();
        if (tracking != null) {
            tracking.onFlushed(own);
        }
    }
}
