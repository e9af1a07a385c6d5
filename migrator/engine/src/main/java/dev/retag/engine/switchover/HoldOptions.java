package dev.retag.engine.switchover;

import org.jspecify.annotations.Nullable;

/**
 * How writers are held during a switch. Clients registered at the gate are held whichever way is given.
 *
 * @param minClients how many clients to wait for at the gate
 * @param maxHoldMs the bound on one attempt; 0 when not given
 */
public record HoldOptions(boolean writersStopped, @Nullable Hooks hooks, int minClients, long maxHoldMs) {
    public static final HoldOptions GATE = new HoldOptions(false, null, 0, 0);
    static final HoldOptions WRITERS_STOPPED = new HoldOptions(true, null, 0, 0);

    /** Idempotent shell commands. */
    public record Hooks(String hold, String switchOver, String release) {}

    /** Whether the operator answers for writers that are not at the gate. */
    public boolean vouched() {
        return writersStopped || hooks != null;
    }

    /** For the history. */
    public String describe() {
        return hooks != null ? "with hooks" : writersStopped ? "writers stopped" : "through the gate";
    }
}
