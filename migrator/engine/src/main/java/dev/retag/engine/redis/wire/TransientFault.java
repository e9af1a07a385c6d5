package dev.retag.engine.redis.wire;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A passing fault, such as a lost connection, a failover or a moving slot. The work it interrupted is done again. */
public final class TransientFault extends RuntimeException {
    private static final Set<String> NOT_SERVING =
            Set.of("CLUSTERDOWN", "LOADING", "MASTERDOWN", "READONLY", "BUSY", "NOREPLICAS", "UNBLOCKED");

    /** What a server puts before its reason for refusing an EXEC. */
    private static final String EXEC_REFUSED = "EXECABORT Transaction discarded because of: ";

    private enum Kind {
        OUTAGE,
        CHANGE,
        WAITED
    }

    private final Kind kind;

    private TransientFault(String message, Kind kind, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** A node does not serve. It is waited for as long as {@link Access#retryFor()}. */
    public static TransientFault outage(String message, @Nullable Throwable cause) {
        return new TransientFault(message, Kind.OUTAGE, cause);
    }

    /** The cluster serves but is changing, as in a reshard. That is waited for ten times as long as an outage. */
    public static TransientFault change(String message) {
        return new TransientFault(message, Kind.CHANGE, null);
    }

    /** A change that the failed attempt has already spent its time waiting for. */
    public static TransientFault waitedInVain(String message) {
        return new TransientFault(message, Kind.WAITED, null);
    }

    boolean wasWaitedFor() {
        return kind == Kind.WAITED;
    }

    boolean isOutage() {
        return kind == Kind.OUTAGE;
    }

    /** The fault that this reply shows, if it is an error that time or another node will cure. */
    public static @Nullable TransientFault of(ServerReply reply, ServerNode node) {
        // Some servers wrap an error that arose inside a script in words of their own.
        String code = reply.error().contains("OOM command not allowed")
                ? "OOM"
                : reply.error().contains("non local key")
                        ? "TRYAGAIN"
                        : reply.error().replace(EXEC_REFUSED, "").split(" ", 2)[0];
        return switch (code) {
            case "ASK", "TRYAGAIN" -> change("a slot of " + node + " is being migrated");
            case "MOVED" -> change("a slot has left " + node);
            case "NOSCRIPT" -> change(node + " lost a script");
            case "FENCED" -> change("a write reached " + node + " too late");
            case "OOM" -> change(node + " is out of memory");
            default -> NOT_SERVING.contains(code) ? outage(node + ": " + reply.error(), null) : null;
        };
    }
}
