package dev.retag.client.protocol;

/**
 * A check-in that is about to be sent.
 *
 * @param beat its number, from 1
 * @param epoch the epoch that the client has adopted, or 0
 * @param drained the id of the hold that the client has drained for, or {@code -}
 * @param sentAt the client's clock just before sending, in nanoseconds
 */
public record CheckIn(long beat, long epoch, String drained, long sentAt) {
    static final String NO_HOLD = "-";

    /** The value of the client's field in the {@code clients} hash. */
    public String entry() {
        return beat + "@" + epoch + " " + drained;
    }

    /** The same check-in, reporting no drain. */
    public CheckIn undrained() {
        return new CheckIn(beat, epoch, NO_HOLD, sentAt);
    }
}
