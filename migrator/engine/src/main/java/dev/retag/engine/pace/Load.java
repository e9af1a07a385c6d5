package dev.retag.engine.pace;

/**
 * How the cluster has been doing since the last look.
 *
 * @param delayMicros how much longer than at its best the slowest node took to answer
 * @param laggingNode a primary whose replica is over two seconds behind, or empty
 * @param headroom the fewest free bytes on any node
 * @param roundTripMicros to the farthest primary, at its best
 * @param demand what the work asked of the pace
 */
public record Load(
        long delayMicros,
        String slowNode,
        String laggingNode,
        long headroom,
        String fullestNode,
        long roundTripMicros,
        Demand demand) {
    public enum Demand {
        /** Nothing that the rate limits, so any delay has another cause. */
        NONE,
        BELOW_THE_RATE,
        HELD_BACK;

        /**
         * The rate limit stops rising at three times the actual rate, since a higher one would need many cuts before it
         * slowed anything. A lower cap would hold back a single thread, which waits for the limiter and then for the
         * server.
         */
        static Demand of(double unitsPerSecond, long rate) {
            if (unitsPerSecond == 0) {
                return NONE;
            }
            return 3 * unitsPerSecond < rate ? BELOW_THE_RATE : HELD_BACK;
        }
    }

    public static final Load CALM = new Load(0, "", "", Long.MAX_VALUE / 2, "", 0, Demand.NONE);
}
