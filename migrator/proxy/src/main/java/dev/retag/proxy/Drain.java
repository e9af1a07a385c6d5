package dev.retag.proxy;

import dev.retag.proxy.session.Session;
import dev.retag.proxy.session.Worker;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Ends the connections of a proxy that has stopped listening, each at the moment that troubles its client least. */
record Drain(List<Worker> workers, Collection<Session> sessions) {
    /** How long a connection may stay busy or blocked. */
    static final Duration PATIENCE = Duration.ofSeconds(3);

    /** For a connection that was just accepted to log in and send what it came for. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    /** A client that has been silent for this long is unlikely to be sending as its connection is closed. */
    private static final Duration QUIET = Duration.ofMillis(100);

    private static final long POLL_NANOS = 2_000_000;

    /** @param replaced whether a successor has the port, so that there is no hurry */
    void run(boolean replaced) {
        if (replaced) {
            repeat(GRACE, () -> true, () -> {});
            repeat(PATIENCE, () -> sessions.stream().anyMatch(Drain::isYetToSpeak), () -> {});
        }
        onEachLoop(Worker::closeAfterNextReplies);
        BooleanSupplier anyLeft = () -> !sessions.isEmpty();
        repeat(replaced ? GRACE : QUIET, anyLeft, () -> {});
        repeat(PATIENCE, anyLeft, () -> onEachLoop(worker -> worker.drain(false)));
        repeat(PATIENCE, anyLeft, () -> onEachLoop(worker -> worker.drain(true)));
    }

    private static boolean isYetToSpeak(Session session) {
        return session.identity().lastCommand.equals("NULL")
                && System.nanoTime() - session.identity().connectedAt
                        < GRACE.plus(PATIENCE).toNanos();
    }

    private void onEachLoop(Consumer<Worker> action) {
        workers.forEach(worker -> worker.services().loop().execute(() -> action.accept(worker)));
    }

    private static void repeat(Duration atMost, BooleanSupplier needed, Runnable step) {
        long began = System.nanoTime();
        while (needed.getAsBoolean() && System.nanoTime() - began < atMost.toNanos()) {
            step.run();
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}
