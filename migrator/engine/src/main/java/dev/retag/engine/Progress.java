package dev.retag.engine;

import java.util.concurrent.atomic.AtomicLong;

/** What the command is doing now. Workers write it; the status line, the metrics and the heartbeat read it. */
public final class Progress {
    /**
     * One reading.
     *
     * @param activity such as "copying"; empty before any work
     * @param done keys finished in this activity
     * @param total keys expected in this activity, or 0 when unknown
     * @param keysRead keys whose values this process has read, over all activities
     * @param bytesRead the size of those values
     * @param backlog changed keys that wait to be settled
     * @param lagMs how long the oldest of them has waited
     * @param limit what holds the pace down
     */
    public record Snapshot(
            String activity,
            long done,
            long total,
            long keysRead,
            long bytesRead,
            long backlog,
            long lagMs,
            long conflicts,
            String limit) {}

    private final AtomicLong done = new AtomicLong();
    private final AtomicLong keysRead = new AtomicLong();
    private final AtomicLong bytesRead = new AtomicLong();
    private volatile String activity = "";
    private volatile long total;
    private volatile long backlog;
    private volatile long lagMs;
    private volatile long conflicts;
    private volatile String limit = "";

    public void begin(String newActivity, long alreadyDone, long expected) {
        done.set(alreadyDone);
        total = expected;
        activity = newActivity;
    }

    public void advance(long keys) {
        done.addAndGet(keys);
    }

    public void read(long keys, long bytes) {
        keysRead.addAndGet(keys);
        bytesRead.addAndGet(bytes);
    }

    public void following(long waiting, long oldestMs, long conflicting) {
        backlog = waiting;
        lagMs = oldestMs;
        conflicts = conflicting;
    }

    public void limitedBy(String reason) {
        limit = reason;
    }

    public Snapshot snapshot() {
        return new Snapshot(
                activity, done.get(), total, keysRead.get(), bytesRead.get(), backlog, lagMs, conflicts, limit);
    }
}
