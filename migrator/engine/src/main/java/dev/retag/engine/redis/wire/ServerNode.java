package dev.retag.engine.redis.wire;

import org.jspecify.annotations.Nullable;

/** One server, at the address that the cluster announces for it. */
public record ServerNode(String id, String host, int port) {
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Written out, as is the hash, because it is asked for every command and the generated one is slow. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof ServerNode that
                        && port == that.port
                        && id.equals(that.id)
                        && host.equals(that.host));
    }

    @Override
    public int hashCode() {
        return 31 * id.hashCode() + port;
    }

    @Override
    public String toString() {
        return address();
    }
}
