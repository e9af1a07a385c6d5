package dev.retag.proxy;

import dev.retag.proxy.exec.ProxyLimits;
import dev.retag.proxy.upstream.Endpoint;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * How to run a proxy.
 *
 * @param job one that must exist, or null. Every job of the catalogue is served either way
 * @param target the cluster that switched keys move to, if any
 * @param announce what cluster clients are told to connect to; null for the address that they came in on
 * @param tls towards the application
 * @param ordered whether a client's writes to keys that shared a slot stay in order across nodes
 * @param takeover whether to take the port from a proxy that has it
 */
public record ProxyOptions(
        @Nullable String job,
        Endpoint home,
        @Nullable Endpoint target,
        InetSocketAddress listen,
        @Nullable InetSocketAddress announce,
        @Nullable SslContext tls,
        int threads,
        boolean ordered,
        boolean readFromReplicas,
        boolean takeover,
        ProxyLimits limits) {

    /** One thread on a free loopback port, for a job that exists. */
    public static ProxyOptions onLoopback(Endpoint home) {
        return new ProxyOptions(
                null,
                home,
                null,
                new InetSocketAddress("127.0.0.1", 0),
                null,
                null,
                1,
                true,
                false,
                false,
                ProxyLimits.forThisProcess());
    }
}
