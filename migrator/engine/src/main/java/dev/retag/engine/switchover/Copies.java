package dev.retag.engine.switchover;

/**
 * The keys that are about to switch, as the coordinator needs them. The steps of a hold call {@code inTime} as they go,
 * which throws once the hold has run out.
 */
public interface Copies {
    /** Settles what has changed, after verifying every key if that is due. */
    void catchUp();

    /** Refuses unless the keys may switch, within this many milliseconds of hold unless that is 0. */
    void rehearse(long budgetMs);

    /** Makes the standby names hold every write acknowledged so far. */
    void settle(Runnable inTime);

    /** Returns once the replicas have those writes. */
    void replicate();

    /** Refuses if anyone has written since {@link #settle} began. */
    void confirmQuiet(Runnable inTime);
}
