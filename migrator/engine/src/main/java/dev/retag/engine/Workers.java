package dev.retag.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A few threads for one coordinator. Nothing queues: submitting waits for a free place. */
public final class Workers implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> daemon("retag-worker", task));
    private int running;
    private @Nullable Throwable failure;

    /** Work that runs by itself. */
    public static final class Task<T> {
        private final Workers thread = new Workers();
        private final CompletableFuture<T> result;

        private Task(Supplier<T> work) {
            result = thread.supply(work);
            thread.threads.shutdown();
        }

        /** The result, or the failure as the work threw it. */
        public T await() {
            thread.await();
            return result.join();
        }
    }

    /** Starts work that only reads, and so may be left behind: it fails once its cluster is stopped or closed. */
    public static <T> Task<T> start(Supplier<T> work) {
        return new Task<>(work);
    }

    /** A thread, not yet started, that does not keep the process alive. */
    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Starts the task once fewer than {@code atOnce} are running. Throws an earlier task's failure instead. */
    public synchronized void submit(int atOnce, Runnable task) {
        awaitFewerThan(atOnce);
        rethrow();
        running++;
        threads.execute(() -> {
            Throwable thrown = null;
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                thrown = e;
            }
            finished(thrown);
        });
    }

    /** Starts a task once none is running. The result is done when it ends, and {@link #await} throws its failure. */
    public <T> CompletableFuture<T> supply(Supplier<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        submit(1, () -> {
            try {
                result.complete(task.get());
            } finally {
                result.cancel(false);
            }
        });
        return result;
    }

    /** Waits for every task, and throws the first failure. */
    public synchronized void await() {
        awaitFewerThan(1);
        rethrow();
    }

    private synchronized void finished(@Nullable Throwable thrown) {
        running--;
        failure = failure == null ? thrown : failure;
        notifyAll();
    }

    private synchronized void awaitFewerThan(int limit) {
        // A task that is still writing must never be left behind, so an interrupt only ends the wait afterwards.
        boolean interrupted = false;
        while (running >= limit) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void rethrow() {
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
    }

    @Override
    public void close() {
        awaitFewerThan(1);
        threads.shutdown();
    }
}
