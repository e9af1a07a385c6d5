package dev.retag.proxy.upstream;

import dev.retag.proxy.resp.Receiver;
import dev.retag.proxy.resp.Reply;
import java.util.concurrent.CompletableFuture;

/** A receiver that keeps its reply. */
public final class FutureReply extends CompletableFuture<Reply> implements Receiver, Receiver.Backlog {
    @Override
    public void accept(byte[] bytes, int from, int to) {
        complete(Reply.copyOf(bytes, from, to));
    }

    @Override
    public void fail(Reply error) {
        complete(error);
    }

    /** Somebody waits for it, so its connection must not stop for another client's sake. */
    @Override
    public Backlog backlog() {
        return this;
    }

    @Override
    public boolean isCongested() {
        return false;
    }
}
