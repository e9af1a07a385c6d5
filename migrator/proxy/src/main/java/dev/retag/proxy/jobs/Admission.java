package dev.retag.proxy.jobs;

import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Placement;
import org.jspecify.annotations.Nullable;

/** Which names are live, and whether an operation may use them now. Any thread may ask. */
public interface Admission {
    /** The same object until something changes. */
    Naming naming();

    /**
     * Admits one whole operation. Null means that it must wait for the next check-in and be routed again.
     *
     * @param anyKey whether it may use old names that are not among its keys
     * @param namedAt when the node confirmed the name of the connection that will carry it
     */
    @Nullable
    Ticket tryEnter(Placement keys, boolean anyKey, long namedAt, long now);

    /** Why waiting will not help, with the next step; null if it may. */
    @Nullable
    String fault();

    String whyWaiting();

    /** Whether some keys are held. Another proxy may then know of a switch that this one has not seen. */
    boolean isHolding();

    /** Whether moving keys are being served, holds apart. */
    boolean isInGoodStanding();

    /** Whether a good check-in was sent after this time. If not, one is made now. */
    boolean checkedInSince(long time);
}
