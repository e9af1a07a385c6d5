package dev.retag.proxy.io;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.route.Node;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One thread's clock, timers and sockets. Only {@link #execute} and {@link #await} are for other threads. */
public abstract class Loop {
    public static final long LINGER_MS = 5;

    private static final long RETRY_MS = 10;

    private final List<Runnable> afterReads = new ArrayList<>();
    private final List<Runnable> lingering = new ArrayList<>();
    private final Runnable finishRound = this::finishRound;
    private Set<Runnable> parked = new LinkedHashSet<>();
    private boolean retryDue;

    public abstract long nanoTime();

    /** Runs the task once every socket that is ready has been read. */
    public abstract void execute(Runnable task);

    protected abstract void schedule(long millis, Runnable task);

    /** Does blocking work on another thread, and completes on this one. */
    public abstract <T> CompletableFuture<T> offLoop(Supplier<T> work);

    /** Starts to connect. A failure comes as {@link Transport.Listener#onClosed}, and never from within this call. */
    public abstract Transport dial(Node node, Transport.Listener listener);

    public final void after(long millis, Runnable task) {
        schedule(millis, () -> guarded(task));
    }

    public final void every(long millis, Runnable task) {
        after(millis, () -> {
            every(millis, task);
            task.run();
        });
    }

    public final CompletableFuture<Reply> pause(long millis) {
        CompletableFuture<Reply> over = new CompletableFuture<>();
        after(millis, () -> over.complete(Reply.OK));
        return over;
    }

    /** For flushes: one write then carries the commands of many clients, or many replies. */
    public final void afterReads(Runnable task) {
        afterReads.add(task);
        if (afterReads.size() == 1) {
            execute(finishRound);
        }
    }

    /** Runs the task within {@link #LINGER_MS}. All such tasks share one timer. */
    public final void linger(Runnable task) {
        if (lingering.isEmpty()) {
            after(LINGER_MS, () -> {
                lingering.forEach(this::afterReads);
                lingering.clear();
            });
        }
        lingering.add(task);
    }

    /** A task can add another: a flush that makes room lets a client go on. */
    private void finishRound() {
        for (int i = 0; i < afterReads.size(); i++) {
            guarded(afterReads.get(i));
        }
        afterReads.clear();
    }

    /** Runs the task at the next {@link #wake}, which is at most a few milliseconds away. */
    public final void park(Runnable task) {
        parked.add(task);
        if (!retryDue) {
            retryDue = true;
            after(RETRY_MS, () -> {
                retryDue = false;
                wake();
            });
        }
    }

    /** Lets everything that waits try again. */
    public final void wake() {
        if (!parked.isEmpty()) {
            Set<Runnable> due = parked;
            parked = new LinkedHashSet<>();
            due.forEach(Loop::guarded);
        }
    }

    /** Runs a request on the loop, and blocks until it is answered or given up. */
    public final Reply await(Supplier<CompletableFuture<Reply>> request) {
        return completedFuture(request)
                .thenComposeAsync(Supplier::get, this::execute)
                .completeOnTimeout(Reply.refusal("the node does not answer"), 30, SECONDS)
                .join();
    }

    private static void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            Futures.logBug(e);
        }
    }
}
