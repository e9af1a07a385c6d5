package dev.retag.proxy.exec;

import dev.retag.proxy.resp.Receiver;
import org.jspecify.annotations.Nullable;

/** Passes a large reply on piece by piece, as its node sends it. */
final class StreamedReply implements Receiver.Pieces {
    private final Call call;
    private final @Nullable Receiver outlet;

    /** @param outlet takes the pieces of a call that runs alone; null for one in the client's pipeline */
    StreamedReply(Call call, @Nullable Receiver outlet) {
        this.call = call;
        this.outlet = outlet;
    }

    @Override
    public void more(byte[] bytes, int from, int to) {
        if (outlet != null) {
            outlet.accept(bytes, from, to);
        } else {
            call.client.pipeline().onPiece(call, bytes, from, to);
        }
    }

    @Override
    public void holdsUpConnection() {
        call.client.connections().stopSharing();
    }

    @Override
    public void end() {
        call.finishStream();
    }

    /** RESP cannot put an error after half a reply, so the client loses its connection. */
    void breakOff() {
        call.client.disconnect("its node was lost in the middle of a reply");
        end();
    }
}
