package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.route.Statement;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What an {@link Attempt} sends: a command, a transaction, or one step of an operation across tags. */
public interface Submission {
    long NO_RETRY = -1;

    /** Is asked again after each retry, and whenever the naming changes. */
    CommandRoute route(Naming naming);

    boolean writes();

    /** The client's commands, for a report of their failure. Empty for a step of the proxy's own making. */
    default List<Statement> statements() {
        return List.of();
    }

    /** Writes its commands. The reply to the last must go to the attempt. */
    void send(NodeConnection to, Placement keys, boolean asking, Attempt attempt);

    /** Carries out a route that is not {@link CommandRoute.Single}. */
    default CompletableFuture<Reply> spread(CommandRoute route, Attempt attempt) {
        throw new IllegalStateException("It goes to one node");
    }

    default boolean isExclusive() {
        return false;
    }

    /**
     * Not null if it may be sent again for a reason of the proxy's own making. Later commands on its keys then wait for
     * it, unless they have an equal guard and so would be sent again with it.
     */
    default @Nullable Object guard(Placement keys) {
        return null;
    }

    /** The error that says whether the node turned it away. For a transaction, that is the first command's. */
    default Reply cause(Reply error) {
        return error;
    }

    /** In how many milliseconds to send it again, if this reply says that it did nothing. */
    default long retryAfter(byte[] bytes, int from, int to) {
        return NO_RETRY;
    }

    /** Whether the reply goes to the client as it is, with no copy. Most do. */
    boolean isVerbatim(byte[] bytes, int from, int to);

    /** Makes the client's reply of any other. The ticket is held until then. */
    CompletableFuture<Reply> complete(Reply reply);

    /** What the beginning of a large reply becomes, if the rest can follow as it is. */
    default @Nullable Reply head(Reply head) {
        return null;
    }
}
