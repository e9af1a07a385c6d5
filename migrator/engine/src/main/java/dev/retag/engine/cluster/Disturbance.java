package dev.retag.engine.cluster;

import org.jspecify.annotations.Nullable;

/** A passing fault, such as a lost connection, a failover or a moving slot. The work it interrupted is done again. */
public final class Disturbance extends RuntimeException {
    private final boolean outage;

    private Disturbance(String message, boolean outage, @Nullable Throwable cause) {
        super(message, cause);
        this.outage = outage;
    }

    /** A node does not serve. It is waited for as long as {@link Access#retryFor()}. */
    public static Disturbance outage(String message, @Nullable Throwable cause) {
        return new Disturbance(message, true, cause);
    }

    /** The cluster serves but is changing, as in a reshard. That is waited for ten times as long as an outage. */
    public static Disturbance change(String message) {
        return new Disturbance(message, false, null);
    }

    boolean isOutage() {
        return outage;
    }
}
