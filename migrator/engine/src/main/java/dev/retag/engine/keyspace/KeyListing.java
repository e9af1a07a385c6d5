package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.pace.Pacer;
import java.util.List;

/** Some keys, each visited at least once if it exists throughout. */
public interface KeyListing {
    /** What to do with the keys. */
    interface Visitor {
        /** Called on a worker, with the keys of each target slot together. */
        void visit(List<NamePair> batch);

        /** Keys that have only their other name. One that gets both meanwhile may be visited again. */
        default void visitOrphans(List<NamePair> batch) {
            visit(batch);
        }

        /** @param resumed whether the position that was given is still good; if not, the listing starts over */
        default void begin(boolean resumed) {}

        /** Names that the scan showed and that are neither retag's own nor of a key that moves. */
        default void passedOver(List<Key> names) {}

        /** Whether the keys are deleted with no reading. They then come in their node's order, and no position is reported. */
        default boolean deletesUnread() {
            return false;
        }

        /** Whether the listing should pause for {@link #drainBacklog}. */
        default boolean wantsToDrain() {
            return false;
        }

        /** Called while no batch is running. */
        default void drainBacklog() {}

        /** Every key up to this position has been visited, and no batch is running. */
        default void reached(String position) {}
    }

    /**
     * Throws {@link TransientFault} if a failover or a slot move makes the SCAN cursor unreliable.
     *
     * @param position where an earlier listing stopped, or empty
     */
    void each(String position, Pacer pacer, Visitor visitor);
}
