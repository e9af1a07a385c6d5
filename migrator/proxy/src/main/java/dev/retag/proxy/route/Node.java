package dev.retag.proxy.route;

import org.jspecify.annotations.Nullable;

/** A node's address, and whether it belongs to the target cluster. */
public record Node(boolean onTarget, String host, int port) {
    /** Reads {@code host:port}. A redirect with no host means the host that sent it. */
    public static Node parse(boolean onTarget, String address, String defaultHost) {
        int colon = address.lastIndexOf(':');
        String host = address.substring(0, colon).replace("[", "").replace("]", "");
        return new Node(
                onTarget,
                host.isEmpty() || host.equals("?") ? defaultHost : host,
                Integer.parseInt(address.substring(colon + 1)));
    }

    /** Written out, as is the hash, because it is asked for every command and the generated one is slow. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Node that
                        && port == that.port
                        && onTarget == that.onTarget
                        && host.equals(that.host));
    }

    @Override
    public int hashCode() {
        return 31 * host.hashCode() + port;
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
