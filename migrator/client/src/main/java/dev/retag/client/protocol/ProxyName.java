package dev.retag.client.protocol;

import dev.retag.client.names.Key;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How retag's proxy names itself at the gate and its connections on the nodes, so that retag can tell them. */
public final class ProxyName {
    private static final String ID = "proxy-";
    private static final String SWITCHED = "switched:";
    private static final String EVERY_JOB = "all:";
    private static final String CONNECTION = "retag-proxy:";

    private ProxyName() {}

    /** An id that no other process has, for a proxy that follows the catalogue. */
    public static String newId(String host) {
        return ID + EVERY_JOB + printable(host) + "-" + ProcessHandle.current().pid() + "-"
                + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Whether this proxy follows the catalogue. One of release 0.2.0 knows only its own job. */
    public static boolean followsCatalogue(String clientId) {
        return clientId.startsWith(ID + EVERY_JOB);
    }

    /** What the ids of such proxies start with. */
    public static String catalogueIdPrefix() {
        return ID + EVERY_JOB;
    }

    /** The name of each connection of a proxy that follows the catalogue. */
    public static String ofConnections(String clientId) {
        return ofConnections("", clientId);
    }

    /** Whether a gate client is a proxy. */
    public static boolean isProxy(String clientId) {
        return clientId.startsWith(ID);
    }

    /** Whether this is a proxy of release 0.2.0 that serves the new names whatever the gate says. */
    public static boolean isSwitchedForGood(String clientId) {
        return clientId.startsWith(ID + SWITCHED);
    }

    /** Release 0.2.0 named the proxy's one job. */
    private static String ofConnections(String job, String clientId) {
        return CONNECTION + printable(job) + ":" + clientId;
    }

    /** The id of the proxy that a connection belongs to if it serves this job, or null. */
    public static @Nullable String owner(String job, String connectionName) {
        return Stream.of(ofConnections(job, ""), ofConnections(""))
                .filter(prefix -> connectionName.startsWith(prefix + ID))
                .map(prefix -> connectionName.substring(prefix.length()))
                .findFirst()
                .orElse(null);
    }

    private static String printable(String text) {
        return Key.of(text).toString().replace(" ", "\\x20").replace(":", "\\x3a");
    }
}
