package dev.retag.client.protocol;

import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What a proxy knows of the {@link Catalogue}, and as of when. It reads no clock and sends nothing. Any thread may use it.
 *
 * <p>A switch marks every primary before it lists the proxies' connections. So a reading that was sent after a
 * connection was named shows the mark, or else retag has seen that connection. A reading counts once most primaries have
 * answered it: then one that is away delays nothing, and one that has lost its copy hides nothing.
 */
public final class CatalogueView {
    /** The newest catalogue, and when the last reading that counts was sent. */
    public record Known(Catalogue catalogue, long readAt) {}

    /** One question to every primary. */
    public final class Round {
        private final long sentAt;
        private int missing;

        private Round(int primaries, long sentAt) {
            this.sentAt = sentAt;
            this.missing = primaries / 2 + 1;
        }

        /** Takes one primary's copy, or nothing if that has not changed. True when this answer makes the round count. */
        public boolean answered(Map<String, String> copy) {
            synchronized (CatalogueView.this) {
                Catalogue merged = known.catalogue.merge(copy);
                boolean counts = --missing == 0;
                known = new Known(merged, counts && sentAt - known.readAt > 0 ? sentAt : known.readAt);
                return counts;
            }
        }
    }

    private final long leaseNanos;
    private volatile Known known;

    /** Nothing has been read yet. The lease is {@link Catalogue#LEASE}. */
    public CatalogueView(long leaseNanos, long now) {
        this.leaseNanos = leaseNanos;
        this.known = new Known(Catalogue.EMPTY, now - leaseNanos);
    }

    /** Call it just before the questions are sent. */
    public Round begin(int primaries, long now) {
        return new Round(primaries, now);
    }

    /** Adds something that the proxy has to say, and will write to the copies. */
    public synchronized void note(UnaryOperator<Catalogue> change) {
        known = new Known(change.apply(known.catalogue), known.readAt);
    }

    /** Both as of one instant. */
    public Known known() {
        return known;
    }

    /** Whether a reading counts that was sent after this time. */
    public boolean readSince(long time) {
        return known.readAt - time > 0;
    }

    /** Whether the proxy may serve. Where retag cannot kill its connections, a switch waits for this to end. */
    public boolean isFresh(long now) {
        return readSince(now - leaseNanos / 2);
    }

    long leaseNanos() {
        return leaseNanos;
    }
}
