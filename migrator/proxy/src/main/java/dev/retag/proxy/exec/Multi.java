package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Frames;
import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Redirect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends commands between MULTI and EXEC, and keeps the first error that the server gave while it queued them. */
public final class Multi implements Receiver {
    public static final Request MULTI = Request.of("MULTI");
    private static final Request EXEC = Request.of("EXEC");

    private @Nullable Reply firstError;

    public void send(NodeConnection to, boolean asking, List<? extends Frames> commands, Receiver onExec) {
        firstError = null;
        if (asking) {
            to.send(Redirect.ASKING, Receiver.IGNORE);
        }
        to.send(MULTI, this);
        for (Frames command : commands) {
            to.send(command, this);
        }
        to.send(EXEC, onExec);
    }

    @Override
    public void accept(byte[] bytes, int from, int to) {
        if (bytes[from] == '-' && firstError == null) {
            firstError = Reply.copyOf(bytes, from, to);
        }
    }

    /** Why the EXEC failed. */
    public Reply cause(Reply error) {
        return firstError != null && error.isError("EXECABORT") ? firstError : error;
    }

    /** The client was told QUEUED, so it hears of an error in queueing only now. */
    public Reply explain(Reply reply, Executor client) {
        if (reply.isError("ERR EXEC without MULTI")) {
            client.connections().pool().noteRight("multi", false);
        }
        if (firstError == null || !reply.isError("EXECABORT")) {
            return reply;
        }
        client.differs("MULTI", "an error that a node gives while it queues a command comes with the EXEC");
        return discarded(firstError);
    }

    public static Reply discarded(Reply cause) {
        return cause.isError("EXECABORT")
                ? cause
                : Reply.error("EXECABORT Transaction discarded because of: " + cause.text());
    }
}
