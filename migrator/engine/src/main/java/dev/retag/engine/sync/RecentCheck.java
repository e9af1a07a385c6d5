package dev.retag.engine.sync;

import dev.retag.engine.Clock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A check that must have passed in the last half second. One thread repeats it a little early while the others work on, so
 * its round trips leave no server idle. Once it is overdue, they all wait for it.
 */
final class RecentCheck {
    private static final long REPEAT_AFTER_MS = 400;
    private static final long OVERDUE_AFTER_MS = 500;

    private final Runnable check;
    private final Clock clock;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile long passedAt;

    /** @param check has just passed, and fails by throwing */
    RecentCheck(Runnable check, Clock clock) {
        this.check = check;
        this.clock = clock;
        this.passedAt = clock.millis();
    }

    void require() {
        if (clock.millis() - passedAt > OVERDUE_AFTER_MS) {
            lock.lock();
        } else if (!lock.tryLock()) {
            return;
        }
        try {
            if (clock.millis() - passedAt > REPEAT_AFTER_MS) {
                check.run();
                passedAt = clock.millis();
            }
        } finally {
            lock.unlock();
        }
    }
}
