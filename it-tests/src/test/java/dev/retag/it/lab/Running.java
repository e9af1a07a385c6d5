package dev.retag.it.lab;

import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** A retag command in the background. */
public interface Running extends AutoCloseable {
    boolean isRunning();

    /** Both output streams so far. */
    String said();

    Outcome await();

    /** Waits for something that this command brings about, and fails at once if the command ends first. */
    default void until(String what, Callable<Boolean> condition) {
        try {
            Waits.until(what, () -> {
                boolean ended = !isRunning();
                boolean met = condition.call();
                if (ended && !met) {
                    throw new AssertionError("retag exited " + await().exit() + " before " + what + ":\n" + said());
                }
                return met;
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Waited in vain for " + what + ". retag said:\n" + said(), e);
        }
    }

    @Override
    void close();
}
