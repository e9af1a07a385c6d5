package dev.retag.proxy.fake;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.proxy.io.Loop;
import dev.retag.proxy.io.Transport;
import dev.retag.proxy.route.Node;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** A loop that runs only when the test says so, on a clock that only the test moves. */
public final class ManualLoop extends Loop {
    private static final int MAX_TASKS = 5_000_000;

    private record Timer(long due, long order, Runnable task) {}

    private final BiFunction<Node, Transport.Listener, Transport> network;
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
    private long now = 1;
    private long scheduled;

    ManualLoop(BiFunction<Node, Transport.Listener, Transport> network) {
        this.network = network;
    }

    /** Does all that can be done without time passing. */
    public void settle() {
        for (int done = 0; !tasks.isEmpty(); done++) {
            if (done == MAX_TASKS) {
                throw new AssertionError("The loop never comes to rest");
            }
            tasks.remove().run();
        }
    }

    public void pass(long millis) {
        long end = now + MILLISECONDS.toNanos(millis);
        for (settle(); !timers.isEmpty() && timers.element().due() <= end; settle()) {
            now = timers.element().due();
            timers.remove().task().run();
        }
        now = end;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    protected void schedule(long millis, Runnable task) {
        timers.add(new Timer(now + MILLISECONDS.toNanos(millis), scheduled++, task));
    }

    @Override
    public <T> CompletableFuture<T> offLoop(Supplier<T> work) {
        return completedFuture(work.get());
    }

    @Override
    public Transport dial(Node node, Transport.Listener listener) {
        return network.apply(node, listener);
    }
}
