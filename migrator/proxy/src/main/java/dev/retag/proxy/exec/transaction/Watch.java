package dev.retag.proxy.exec.transaction;

import static java.util.Objects.requireNonNull;

import dev.retag.proxy.exec.Attempt;
import dev.retag.proxy.exec.SingleCommand;
import dev.retag.proxy.exec.Submission;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.CommandRoute;
import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Location;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import dev.retag.proxy.upstream.NodeConnection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key that is watched on this connection.
 *
 * @param imported whether an ASK led there
 */
public record Watch(Location key, NodeConnection connection, boolean imported) {
    /** Whether the key has been switched since. Its new name may have changed with nobody watching. */
    boolean isBroken(Naming naming) {
        Location now = naming.locate(key.asked());
        JobNames then = key.job();
        JobNames job = now.job();
        return now.place() != key.place() || (job != null && (then == null || job.epoch() != then.epoch()));
    }

    /** Sends the WATCH of one key, and notes where it went. */
    static final class Sending implements Submission {
        private final SingleCommand command;
        private final Consumer<Watch> onWatched;
        private @Nullable Watch sent;

        Sending(SingleCommand command, Consumer<Watch> onWatched) {
            this.command = command;
            this.onWatched = onWatched;
        }

        @Override
        public CommandRoute route(Naming naming) {
            return command.route(naming);
        }

        @Override
        public boolean writes() {
            return false;
        }

        @Override
        public void send(NodeConnection to, Placement keys, boolean asking, Attempt attempt) {
            sent = new Watch(keys.main(), to, asking);
            command.send(to, keys, asking, attempt);
        }

        @Override
        public boolean isVerbatim(byte[] bytes, int from, int to) {
            return false;
        }

        @Override
        public CompletableFuture<Reply> complete(Reply reply) {
            if (!reply.isError()) {
                onWatched.accept(requireNonNull(sent));
            }
            return command.complete(reply);
        }
    }
}
