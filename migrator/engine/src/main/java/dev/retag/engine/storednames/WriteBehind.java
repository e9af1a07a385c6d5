package dev.retag.engine.storednames;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Lets the servers write one round while retag works out the next, which nearly halves the stop. */
final class WriteBehind implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> {
        Thread writer = new Thread(task, "retag-rewrite");
        writer.setDaemon(true);
        return writer;
    });
    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);
    private @Nullable Runnable waiting;

    /** Starts the write that waits, if any, once the one before has ended. */
    void start() {
        await();
        if (waiting != null) {
            running = CompletableFuture.runAsync(waiting, thread);
            waiting = null;
        }
    }

    /** Waits for the write under way, so that the next read has the servers to itself, and holds this one until then. */
    void next(Runnable write) {
        await();
        waiting = write;
    }

    void finish() {
        start();
        await();
    }

    private void await() {
        try {
            running.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** A write that is under way is never left behind. */
    @Override
    public void close() {
        running.exceptionally(failure -> null).join();
        thread.shutdown();
    }
}
