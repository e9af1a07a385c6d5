package dev.retag.engine.redis.feed;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A feed's barrier for many threads. A server sends its invalidations at the end of an event loop cycle, possibly after
 * a PONG of that cycle, so a thread must see two rounds of PINGs, one after the other, that began after it arrived.
 * Threads share the rounds.
 */
public final class SharedBarrier {
    private static final int ROUNDS = 2;

    private final Runnable round;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition roundEnded = lock.newCondition();
    private long passed;
    private boolean underWay;

    /** @param round sends the PINGs and waits for the answers. It never runs twice at once */
    public SharedBarrier(Runnable round) {
        this.round = round;
    }

    /** Returns once every write acknowledged before the call has been reported. */
    public void pass() {
        lock.lock();
        try {
            long wanted = passed + (underWay ? 1 : 0) + ROUNDS;
            while (passed < wanted) {
                if (underWay) {
                    roundEnded.awaitUninterruptibly();
                } else {
                    lead();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** The lock is free meanwhile, so that threads whose rounds are over need not wait for this one. */
    private void lead() {
        underWay = true;
        lock.unlock();
        try {
            round.run();
        } finally {
            lock.lock();
            underWay = false;
            roundEnded.signalAll();
        }
        passed++;
    }
}
