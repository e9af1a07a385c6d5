package dev.retag.engine.reconcile;

/** A key whose two names were both written, or whose standby name holds something that retag did not put there. */
public record Conflict(Side oldKey, Side newKey) {
    /**
     * One name of the key.
     *
     * @param type as TYPE gives it; "none" if absent
     * @param deadline Unix milliseconds, or 0 for never
     */
    public record Side(String name, String type, long bytes, long deadline) {}
}
