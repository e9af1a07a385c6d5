package dev.retag.engine.redis.wire;

import dev.retag.engine.RetagException;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Explains why the first connection failed. */
public final class FirstContact {
    private FirstContact() {}

    public static RetagException explain(Access access, TransientFault failure) {
        return RetagException.failed(
                "Cannot connect to " + failure.getMessage() + ". " + advice(access, failure), failure);
    }

    private static String advice(Access access, TransientFault failure) {
        if (causedBy(failure, UnknownHostException.class)) {
            return "The host name is unknown; check the URL.";
        }
        if (causedBy(failure, java.net.ConnectException.class)
                || causedBy(failure, java.net.NoRouteToHostException.class)) {
            return "Check the host and port in the URL, and that the server is running.";
        }
        if (!access.tls()) {
            return causedBy(failure, TimeoutException.class)
                    ? "The server is stalled, or is not Redis."
                    : "The port dropped a plain connection, as a TLS port does. Use rediss:// in the URL.";
        }
        if (Tls.rejectedCertificate(failure)) {
            return "Its TLS certificate was not accepted. Give its authority with --cacert, and the name it is made"
                    + " out to with --sni if that is not the host's.";
        }
        if (causedBy(failure, TimeoutException.class) || causedBy(failure, NotSslRecordException.class)) {
            return "The port does not seem to speak TLS. Use redis:// in the URL.";
        }
        return causedBy(failure, SSLException.class) || causedBy(failure, IOException.class)
                ? "The server ended the TLS handshake. It may want a client certificate: give --cert and --key."
                : "Check the URL.";
    }

    static boolean causedBy(Throwable failure, Class<? extends Throwable> type) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (type.isInstance(cause)) {
                return true;
            }
        }
        return false;
    }
}
