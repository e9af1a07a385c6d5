package dev.retag.engine;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A request to end the command early: a signal, a spent time budget or a lost lock. Every loop and wait checks it. */
public final class Stop {
    private final CountDownLatch requested = new CountDownLatch(1);
    private volatile @Nullable String reason;

    /** The first reason wins. It is a whole sentence, such as "The time budget is spent." */
    public synchronized void request(String why) {
        if (reason == null) {
            reason = why;
            requested.countDown();
        }
    }

    public boolean isRequested() {
        return reason != null;
    }

    /** Throws an unfinished-work failure once a stop was requested. */
    public void check() {
        if (reason != null) {
            throw RetagException.unfinished(reason + " Run the same command again to go on.");
        }
    }

    /** Sleeps, unless or until a stop is requested. */
    public void sleep(Duration duration) {
        try {
            if (requested.await(duration.toNanos(), TimeUnit.NANOSECONDS)) {
                check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw RetagException.unfinished("Interrupted. Run the same command again to go on.");
        }
    }
}
