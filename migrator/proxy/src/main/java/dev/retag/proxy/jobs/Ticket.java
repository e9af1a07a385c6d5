package dev.retag.proxy.jobs;

import dev.retag.client.protocol.Verdict;

/** An admitted operation. A hold waits until it has ended. */
public interface Ticket {
    /** Ends it, once. After {@link Verdict#PENDING}, ask {@link #judge} after each check-in. */
    Verdict end(long now);

    Verdict judge();

    /** Whether a hold is waiting for it. */
    boolean mustYield();
}
