package dev.retag.proxy.resp;

import org.jspecify.annotations.Nullable;

/** Takes a reply. Each array is valid only during the call. */
public interface Receiver {
    Receiver IGNORE = (bytes, from, to) -> {};

    /** The rest of a large reply, as it arrives. */
    interface Pieces {
        void more(byte[] bytes, int from, int to);

        /** The reply has grown so long that the replies behind it on its connection wait noticeably. */
        default void holdsUpConnection() {}

        void end();
    }

    /** The replies that one client has not read yet. */
    interface Backlog {
        boolean isCongested();
    }

    void accept(byte[] bytes, int from, int to);

    /** Takes an error of the proxy's own in place of the reply, or of the rest of a stream. */
    default void fail(Reply error) {
        error.sendTo(this);
    }

    /** Is offered the beginning of a large reply. Null has the reply gathered and given to {@link #accept}. */
    default @Nullable Pieces stream(byte[] head, int from, int to) {
        return null;
    }

    /** Where the reply goes; null if it is small and nobody waits for it. */
    default @Nullable Backlog backlog() {
        return null;
    }
}
