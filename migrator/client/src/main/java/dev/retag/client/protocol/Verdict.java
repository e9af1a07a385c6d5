package dev.retag.client.protocol;

/** Whether an operation that has ended used names that were live all the while. */
public enum Verdict {
    /** It did. */
    SAFE,
    /** Only a check-in sent after its end can tell. */
    PENDING,
    /** It may have used a name that was no longer live. */
    IN_DOUBT
}
