package dev.retag.proxy.exec;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Statement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A split MGET whose reply is too large to gather. Its keys are read again a few at a time, as the client takes the values. */
final class StreamedValues {
    /** The number of keys in a batch doubles while the batches are smaller than this. */
    private static final int BATCH_BYTES = 512 * 1024;

    private static final int MAX_BATCH_KEYS = 1024;

    private final Executor client;
    private final Statement statement;
    private final Lane lane;
    private final Attempt call;
    private int sentKeys;
    private int batchKeys = 1;
    private long batchBytes;
    private boolean inBatchHeader;
    private boolean begun;

    StreamedValues(Executor client, Statement statement, Lane lane, Attempt call) {
        this.client = client;
        this.statement = statement;
        this.lane = lane;
        this.call = call;
    }

    /** Gives an error if nothing has been sent, and otherwise an empty reply. */
    CompletableFuture<Reply> run() {
        return Futures.repeat(client.loop(), this::step);
    }

    private CompletableFuture<Optional<Reply>> step() {
        Pipeline pipeline = client.pipeline();
        if (pipeline.isDropped() || sentKeys == statement.keys().length) {
            return completedFuture(Optional.of(Reply.NOTHING));
        }
        if (!pipeline.isNext(call) || pipeline.isCongested()) {
            CompletableFuture<Optional<Reply>> woken = new CompletableFuture<>();
            client.loop().park(() -> woken.complete(Optional.empty()));
            return woken;
        }
        int end = Math.min(statement.keys().length, sentKeys + batchKeys);
        batchBytes = 0;
        inBatchHeader = true;
        return Scatter.part(
                        client,
                        statement.only(IntStream.range(sentKeys, end).boxed().toList()),
                        lane)
                .streamingTo(this::forward)
                .runAlone()
                .thenApply(reply -> onBatch(reply, end));
    }

    private Optional<Reply> onBatch(Reply reply, int end) {
        if (Scatter.isTooLarge(reply) && batchKeys > 1) {
            batchKeys = 1;
        } else if (reply.isError()) {
            if (begun) {
                client.disconnect("a node failed in the middle of the reply to a large MGET");
            }
            return Optional.of(begun ? Reply.NOTHING : reply);
        } else {
            reply.sendTo(this::forward);
            sentKeys = end;
            batchKeys = batchBytes < BATCH_BYTES ? Math.min(MAX_BATCH_KEYS, 2 * batchKeys) : (batchKeys + 1) / 2;
        }
        return Optional.empty();
    }

    /** Passes on a batch's values without the line that counts them. */
    private void forward(byte[] bytes, int from, int to) {
        if (!begun) {
            begun = true;
            Reply.raw("*" + statement.keys().length + "\r\n")
                    .sendTo((header, start, end) -> client.pipeline().onPiece(call, header, start, end));
        }
        int at = from;
        while (inBatchHeader && at < to) {
            inBatchHeader = bytes[at++] != '\n';
        }
        batchBytes += to - at;
        client.pipeline().onPiece(call, bytes, at, to);
    }
}
