package dev.retag.proxy.exec;

/** Which of a client's connections a command may go down. */
public enum Lane {
    SHARED,
    /** Its own, so that it holds up nobody else. A shared one will do if no other can be opened. */
    PRIVATE_IF_POSSIBLE,
    /** Its own, since the connection keeps state for it. */
    PRIVATE;

    public Lane apartIf(boolean mayHoldUpOthers) {
        return mayHoldUpOthers && this == SHARED ? PRIVATE_IF_POSSIBLE : this;
    }
}
