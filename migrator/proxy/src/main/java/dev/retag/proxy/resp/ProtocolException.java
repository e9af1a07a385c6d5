package dev.retag.proxy.resp;

/** Bytes that are not RESP, or pass a limit. Nothing after them on that connection can be trusted. */
public final class ProtocolException extends RuntimeException {
    ProtocolException(String message) {
        super(message, null, false, false);
    }

    /** In the server's words, for a header line of this type. */
    static ProtocolException invalidLength(byte type) {
        return new ProtocolException(type == '*' ? "invalid multibulk length" : "invalid bulk length");
    }
}
