package dev.retag.engine.cluster;

/** One server, at the address that the cluster announces for it. */
public record Node(String id, String host, int port) {
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return address();
    }
}
