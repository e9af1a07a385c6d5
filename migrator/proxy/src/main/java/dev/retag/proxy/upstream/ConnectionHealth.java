package dev.retag.proxy.upstream;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import org.jspecify.annotations.Nullable;

/** When a connection to a node counts as stalled, and when it is given up. Times are by {@link Backend#timeAwake}. */
final class ConnectionHealth {
    private static final long TO_OPEN_OR_CLOSE = SECONDS.toNanos(5);
    private static final long STALLED = MILLISECONDS.toNanos(500);
    private static final long SPARE_IDLE = SECONDS.toNanos(30);

    /** How long a node that the cluster no longer lists as a primary may keep a command waiting. */
    private static final long DEPOSED = SECONDS.toNanos(3);

    private final Node node;
    private final Purpose.Kind kind;
    private boolean spare;
    private boolean stalled;
    private boolean heard;

    /** When it began to open, or to close. */
    private long since;

    private long heardAt;
    private long silentSince;
    private long listedAt;

    ConnectionHealth(Node node, Purpose.Kind kind, long now) {
        this.node = node;
        this.kind = kind;
        since = heardAt = silentSince = listedAt = now;
    }

    void onHeard() {
        heard = true;
        stalled = false;
    }

    void onRetired(long now) {
        since = now;
    }

    void markSpare() {
        spare = true;
    }

    boolean isStalled() {
        return stalled;
    }

    boolean isSlowToOpen(long now) {
        return now - since >= STALLED;
    }

    /**
     * Why the connection should be closed now, or null.
     *
     * @param ready false while it opens, and once it is retired
     * @param waiting whether a command awaits its reply
     * @param paused whether the proxy itself has stopped reading
     */
    @Nullable
    String check(long now, Topology topology, boolean ready, boolean waiting, boolean paused) {
        heardAt = heard ? now : heardAt;
        if (heard || paused || !waiting) {
            silentSince = now;
        }
        heard = false;
        stalled = now - silentSince >= STALLED && kind != Purpose.Kind.PRIVATE;
        boolean control = kind == Purpose.Kind.CONTROL;
        boolean overdue = !ready && now - since > TO_OPEN_OR_CLOSE;
        if (overdue || (now - silentSince > DEPOSED && (control || !topology.isPrimary(node)))) {
            return "the node does not answer";
        }
        if (spare && !waiting && now - heardAt > SPARE_IDLE) {
            return "it is no longer needed";
        }
        if (control || topology.isListed(node)) {
            listedAt = now;
        }
        // A subscriber or a cache only listens, and would never learn that its node has died in silence.
        return !waiting && now - listedAt > DEPOSED ? "the node has left the cluster" : null;
    }
}
