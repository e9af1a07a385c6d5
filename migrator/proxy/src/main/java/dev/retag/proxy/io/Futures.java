package dev.retag.proxy.io;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.proxy.resp.Reply;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps that follow one another on a loop. */
public final class Futures {
    private static final Logger LOG = LoggerFactory.getLogger(Futures.class);

    private Futures() {}

    /** The exception's own message is left out, because it may quote a value. */
    public static void logBug(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        LOG.error(
                "A bug in the proxy: {} at {}",
                cause.getClass().getName(),
                Stream.of(cause.getStackTrace()).limit(4).toList());
    }

    /** Goes on when the future is done, and logs a failure rather than lose it. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static <T> void then(CompletableFuture<T> future, Consumer<T> next) {
        future.thenAccept(next).exceptionally(failure -> {
            logBug(failure);
            return null;
        });
    }

    /** Runs the steps, and gives a reply whatever they throw. */
    public static void answer(Supplier<CompletableFuture<Reply>> steps, Consumer<Reply> next) {
        then(
                completedFuture(steps).thenCompose(Supplier::get).exceptionally(failure -> {
                    logBug(failure);
                    return Reply.refusal(
                            "an internal error, which its log describes. The command may or may not have run");
                }),
                next);
    }

    public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** The first error, or else OK. */
    public static CompletableFuture<Reply> allOk(List<CompletableFuture<Reply>> futures) {
        return all(futures).thenApply(replies -> Reply.merge(replies, any -> Reply.OK));
    }

    /** Goes on unless the reply is an error. */
    public static CompletableFuture<Reply> unlessError(
            CompletableFuture<Reply> first, Function<Reply, CompletableFuture<Reply>> next) {
        return first.thenCompose(reply -> reply.isError() ? completedFuture(reply) : next.apply(reply));
    }

    /** Takes steps until one gives a result. They may complete at once, so this does not recurse. */
    public static <T> CompletableFuture<T> repeat(Loop loop, Supplier<CompletableFuture<Optional<T>>> step) {
        CompletableFuture<T> result = new CompletableFuture<>();
        new Runnable() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // The result takes a failure too.
            public void run() {
                completedFuture(step).thenCompose(Supplier::get).whenComplete((outcome, failure) -> {
                    if (failure != null) {
                        result.completeExceptionally(failure);
                    } else {
                        outcome.ifPresentOrElse(result::complete, () -> loop.execute(this));
                    }
                });
            }
        }.run();
        return result;
    }
}
