package dev.retag.proxy.jobs;

/** Why the proxy cannot start, with the next step. */
public final class ProxyException extends RuntimeException {
    /** Whether waiting could help. */
    public enum Kind {
        REFUSED,
        UNREACHABLE
    }

    private final Kind kind;

    public ProxyException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
