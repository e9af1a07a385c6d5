package dev.retag.client.connector;

import dev.retag.client.connector.Connector.Connection;
import dev.retag.client.connector.Connector.Subscription;
import dev.retag.client.protocol.Lua;
import dev.retag.client.protocol.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands of the gate protocol, sent to whichever node has the gate. Used by one thread of the library. */
public final class GateLink implements AutoCloseable {
    private static final String SCRIPT = Lua.load(GateLink.class, "check-in.lua");
    private static final int MAX_REDIRECTS = 5;
    private static final String WAIT_MS = "100";

    private final Connector connector;
    private final Dialer dialer;
    private final String clientId;
    private final String gate;
    private final String hold;
    private final String clients;
    private final String dropped;

    private @Nullable Peer owner;
    private @Nullable Peer importer;
    private @Nullable Subscription subscription;
    private int nextSeed;
    private boolean readAtomically;

    private record Peer(String address, String host, int port, Connection connection) {}

    /** Connects on first use. */
    public GateLink(Connector connector, String job, String clientId) {
        this.connector = connector;
        this.dialer = new Dialer(connector);
        this.clientId = clientId;
        this.gate = "retag:{" + job + "}:gate";
        this.hold = "retag:{" + job + "}:hold";
        this.clients = "retag:{" + job + "}:clients";
        this.dropped = "retag:{" + job + "}:dropped";
    }

    /** Writes the client's entry, unless there is no gate, and reads the gate and the hold. */
    public Reading checkIn(String entry) {
        readAtomically = false;
        try {
            List<String> reply = atOwner("EVAL", SCRIPT, "3", clients, gate, hold, clientId, entry);
            String held = reply.get(reply.size() - 1);
            readAtomically = true;
            return new Reading(pairs(reply), held.isEmpty() ? null : held);
        } catch (ErrorReply e) {
            if (e.is("ASK") || e.is("TRYAGAIN")) {
                return checkInKeyByKey(entry);
            }
            throw e;
        }
    }

    /**
     * While the gate's slot is being moved, no node runs a script on three keys of which one is absent. The order
     * makes up for the lost atomicity: a hold set after the GET finds the entry, and a switch is committed before its
     * hold goes, so the HGETALL shows the outcome of any hold that the GET missed.
     */
    private Reading checkInKeyByKey(String entry) {
        if (atEither("EXISTS", gate).contains("0")) {
            return new Reading(Map.of(), null);
        }
        atEither("HSET", clients, clientId, entry);
        List<String> held = atEither("GET", hold);
        return new Reading(pairs(atEither("HGETALL", gate)), held.isEmpty() ? null : held.get(0));
    }

    private static Map<String, String> pairs(List<String> words) {
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i + 1 < words.size(); i += 2) {
            fields.put(words.get(i), words.get(i + 1));
        }
        return fields;
    }

    /** Whether every online replica has what the last check-in read. False where the server will not say. */
    public boolean awaitReplicas() {
        Peer peer = owner;
        if (peer == null || !readAtomically) {
            return false;
        }
        try {
            String info = String.join("", send(peer, "INFO", "replication"));
            long online =
                    info.lines().filter(line -> line.contains("state=online")).count();
            return info.contains("role:master")
                    && (online == 0
                            || Long.parseLong(send(peer, "WAIT", Long.toString(online), WAIT_MS)
                                            .get(0))
                                    >= online);
        } catch (ErrorReply e) {
            return false;
        }
    }

    /** What to report when a call has failed with this error. */
    public UnsupportedLibrary unsupported(LinkageError cause) {
        return new UnsupportedLibrary(connector, cause);
    }

    /** Removes the client's entry, and the one that retag kept if it once dropped this client. */
    public void leave() {
        atEither("HDEL", clients, clientId);
        atEither("HDEL", dropped, clientId);
    }

    /** Whether the gate's channel is being listened to, as far as is known. */
    public boolean isListening() {
        return subscription != null && subscription.isOpen();
    }

    /** Subscribes on the gate's own node, where a message arrives first. */
    public void listen(Runnable onMessage) {
        stopListening();
        Peer peer = owner();
        subscription = dialer.subscribe(peer.host(), peer.port(), gate, onMessage);
    }

    private List<String> atOwner(String command, String... arguments) {
        for (int redirects = 0; ; redirects++) {
            Peer peer = owner();
            try {
                return send(peer, command, arguments);
            } catch (ErrorReply e) {
                if (!e.is("MOVED") || redirects == MAX_REDIRECTS) {
                    if (e.is("CLUSTERDOWN") || e.isDenial()) {
                        // Another node may be on the right side of a partition, and a new connection logs in again.
                        close();
                    }
                    throw e;
                }
                close();
                owner = connect(resolve(e.address(), peer));
            }
        }
    }

    private List<String> atEither(String command, String... arguments) {
        try {
            return atOwner(command, arguments);
        } catch (ErrorReply e) {
            if (!e.is("ASK")) {
                throw e;
            }
            String address = resolve(e.address(), owner());
            if (importer == null || !importer.address().equals(address)) {
                closeImporter();
                importer = connect(address);
            }
            Peer peer = importer;
            send(peer, "ASKING");
            return send(peer, command, arguments);
        }
    }

    /** A redirect with no host means the host that sent it. */
    private static String resolve(String address, Peer sender) {
        return address.startsWith(":") ? sender.host() + address : address;
    }

    private List<String> send(Peer peer, String command, String... arguments) {
        try {
            return peer.connection().call(command, arguments);
        } catch (ErrorReply e) {
            throw e;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Peer owner() {
        if (owner == null) {
            List<String> nodes = connector.nodes().stream().sorted().toList();
            if (nodes.isEmpty()) {
                throw new IllegalStateException("the Redis client knows no node");
            }
            owner = connect(nodes.get(Math.floorMod(nextSeed++, nodes.size())));
        }
        return owner;
    }

    private Peer connect(String address) {
        int colon = address.lastIndexOf(':');
        String host = address.substring(0, colon);
        int port = Integer.parseInt(address.substring(colon + 1));
        try {
            return new Peer(address, host, port, dialer.connect(host, port));
        } catch (RuntimeException e) {
            // The hold is nearly always absent, so looking it up also leads to a node that imports the slot.
            dialer.rediscover(hold);
            throw e;
        }
    }

    private void stopListening() {
        if (subscription != null) {
            subscription.close();
            subscription = null;
        }
    }

    private void closeImporter() {
        if (importer != null) {
            importer.connection().close();
            importer = null;
        }
    }

    /** Closes every connection. The next command opens new ones. */
    @Override
    public void close() {
        stopListening();
        closeImporter();
        if (owner != null) {
            owner.connection().close();
            owner = null;
        }
    }
}
