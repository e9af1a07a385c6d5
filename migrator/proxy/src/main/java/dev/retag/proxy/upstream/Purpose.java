package dev.retag.proxy.upstream;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a connection is for.
 *
 * @param pushes says of each RESP3 push whether it took it; the rest are replies
 * @param setup more to do once it is logged in. An error fails the connection
 * @param backlog where its pushes go, if it is not to be read while that is congested
 */
public record Purpose(
        Kind kind,
        Predicate<Reply> pushes,
        Function<NodeConnection, CompletableFuture<Reply>> setup,
        Receiver.@Nullable Backlog backlog) {
    public static final Purpose SHARED = of(Kind.SHARED, push -> true);
    public static final Purpose PRIVATE = of(Kind.PRIVATE, push -> true);

    public enum Kind {
        /** For many clients. Nothing blocks on it, so its silence says something about the node. */
        SHARED,
        /** For one client, whose commands may block. */
        PRIVATE,
        /** For the proxy's own commands. It is given up whenever a reply is slow. */
        CONTROL
    }

    public static Purpose of(Kind kind, Predicate<Reply> pushes) {
        return new Purpose(kind, pushes, connection -> completedFuture(Reply.OK), null);
    }
}
