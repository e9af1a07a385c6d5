package dev.retag.engine.check.traffic;

import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.MonitorLine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The names of one node's connections, by which retag's own and a proxy's are told from the application's. */
public final class ConnectionNames {
    private static final int MAX_NAMES = 50_000;

    private final Map<String, String> names = new HashMap<>();
    private final boolean listed;

    ConnectionNames(Optional<List<NodeClients.Client>> clients) {
        listed = clients.isPresent();
        clients.orElse(List.of()).forEach(client -> name(client.address(), client.name()));
    }

    /** An address without its port. */
    static String hostOf(String address) {
        int colon = address.lastIndexOf(':');
        return colon < 0 || address.startsWith("unix:") ? address : address.substring(0, colon);
    }

    public static boolean isRetag(String name) {
        return name.equals("retag");
    }

    /** Whether the connection belongs to a proxy that serves this job. */
    public static boolean isProxyOf(String job, String name) {
        return ProxyName.owner(job, name) != null;
    }

    /** Whether connections that were named before the watch began are known. */
    boolean areListed() {
        return listed;
    }

    /** Follows CLIENT SETNAME, and the same within HELLO. */
    void learn(MonitorLine line) {
        if (line.command().equals("CLIENT") || line.command().equals("HELLO")) {
            for (int at = 1; at + 1 < line.size(); at++) {
                if (line.word(at).equals("SETNAME")) {
                    name(line.client(), line.argument(at + 1).toString());
                }
            }
        }
    }

    /** The name if it is one of retag's, else empty. */
    String nameOf(String address) {
        return names.getOrDefault(address, "");
    }

    private void name(String address, String name) {
        if (name.startsWith("retag") && names.size() < MAX_NAMES) {
            names.put(address, name);
        } else {
            names.remove(address);
        }
    }
}
