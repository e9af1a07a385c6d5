package dev.retag.proxy.io;

import java.net.InetSocketAddress;

/** The two ends of an application's connection. */
public record Peer(InetSocketAddress remote, InetSocketAddress local, boolean tls) {}
