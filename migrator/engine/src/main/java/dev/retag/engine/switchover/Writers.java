package dev.retag.engine.switchover;

/** Writers that are not at the gate, and are held some other way for the length of a switch or a rewrite. */
public interface Writers {
    Writers NONE = (prepare, work) -> {
        prepare.run();
        work.run();
    };

    /**
     * Runs {@code prepare}, holds the writers, runs {@code work} and lets them go on under the names that are then live.
     * After a failure they are let go only if nothing has changed.
     */
    void holdFor(Runnable prepare, Runnable work);
}
