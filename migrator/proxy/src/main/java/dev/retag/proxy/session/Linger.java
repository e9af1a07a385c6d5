package dev.retag.proxy.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.retag.proxy.io.Loop;

/**
 * Holds a client's replies back while the rest of their pipeline goes from node to node. One write then carries them
 * all, as it would from a server.
 */
final class Linger {
    /** Replies are held for this long, and until the loop's next look, which is at most as long again. */
    private static final long HELD = MILLISECONDS.toNanos(Loop.LINGER_MS);

    private final Loop loop;
    private final Runnable flush;
    private final Runnable look = this::look;
    private boolean holding;
    private boolean overdue;
    private boolean lookDue;
    private long since;

    /** @param flush has {@link #holdsBack} asked again */
    Linger(Loop loop, Runnable flush) {
        this.loop = loop;
        this.flush = flush;
    }

    /** Whether the client's output should wait, given whether more replies are a round trip away. */
    boolean holdsBack(boolean moreComing) {
        if (!moreComing || overdue) {
            holding = false;
            overdue = false;
        } else if (!holding) {
            holding = true;
            since = loop.nanoTime();
            lookLater();
        }
        return holding;
    }

    private void lookLater() {
        if (!lookDue) {
            lookDue = true;
            loop.linger(look);
        }
    }

    private void look() {
        lookDue = false;
        if (holding && loop.nanoTime() - since >= HELD) {
            overdue = true;
            flush.run();
        } else if (holding) {
            lookLater();
        }
    }
}
