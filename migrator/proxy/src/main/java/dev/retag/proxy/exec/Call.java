package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Output;
import dev.retag.proxy.resp.Reply;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command on its way to a reply. It has its place in the client's pipeline, or runs alone as a step of another. */
public abstract class Call {
    enum State {
        WAITING,
        RUNNING,
        DONE
    }

    final Executor client;
    State state = State.WAITING;

    /** Set while the reply waits for those before it. */
    @Nullable
    Reply reply;

    /** The same for what has come of a reply that is streamed. */
    @Nullable
    Output pieces;

    /** The memory that it holds, as the pipeline has counted it. */
    int weight;

    /** After CLIENT REPLY OFF or SKIP. */
    boolean muted;

    long admittedAt;

    private @Nullable CompletableFuture<Reply> alone;

    Call(Executor client) {
        this.client = client;
    }

    /** Whether it starts after all before it have ended, and ends before any after it starts. */
    abstract boolean isExclusive();

    /** Calls {@link #running}, {@link #finish} or {@link #park}; or nothing, to be tried again after the next reply. */
    abstract void start();

    public final CompletableFuture<Reply> runAlone() {
        CompletableFuture<Reply> future = new CompletableFuture<>();
        alone = future;
        start();
        return future;
    }

    final boolean isAlone() {
        return alone != null;
    }

    /** Waits for the gate, a connection or a little time. */
    final void park() {
        client.loop().park(alone == null ? client.pipeline().resume : this::start);
    }

    final void running() {
        if (alone == null) {
            client.pipeline().onRunning(this);
        }
    }

    /** The server did not run it, so it starts afresh. */
    final void again() {
        if (alone == null) {
            client.pipeline().onAgain(this);
        } else {
            start();
        }
    }

    /** Sees each reply that is not passed on as the node sent it. */
    void inspect(Reply answer) {}

    final void finish(Reply answer) {
        inspect(answer);
        if (alone != null) {
            alone.complete(answer);
            return;
        }
        if (answer.isRefusal()) {
            client.onRefusal(answer);
        }
        answer.sendTo(this::finish);
    }

    /** The last piece of a streamed reply has been passed on. */
    final void finishStream() {
        if (alone == null) {
            client.pipeline().onLastPiece(this);
        } else {
            finish(Reply.NOTHING);
        }
    }

    final void finish(byte[] bytes, int from, int to) {
        if (alone == null) {
            client.pipeline().onReply(this, bytes, from, to);
        } else {
            alone.complete(Reply.copyOf(bytes, from, to));
        }
    }
}
