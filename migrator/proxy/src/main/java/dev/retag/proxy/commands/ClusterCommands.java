package dev.retag.proxy.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.retag.client.names.Slots;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.ScriptText;
import dev.retag.proxy.session.Session;
import java.net.InetSocketAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** CLUSTER. The proxy shows itself as one node that has every slot: the old tag is one slot, and cannot be divided. */
final class ClusterCommands {
    private final @Nullable InetSocketAddress announce;

    ClusterCommands(@Nullable InetSocketAddress announce) {
        this.announce = announce;
    }

    Reply answer(Session client, Request request) {
        if (!request.is(0, "cluster")) {
            // ASKING, READONLY and READWRITE mean nothing to a lone primary.
            return Reply.OK;
        }
        InetSocketAddress self = address(client);
        String host = self.getHostString();
        int port = self.getPort();
        int protocol = client.protocol();
        String id = ScriptText.sha1((host + ":" + port).getBytes(UTF_8));
        return switch (request.word(1)) {
            case "myid", "myshardid" -> Reply.bulk(id);
            case "replicas", "slaves" -> Reply.array();
            case "slots" ->
                Reply.array(Reply.array(
                        Reply.integer(0),
                        Reply.integer(Slots.COUNT - 1),
                        Reply.array(Reply.bulk(host), Reply.integer(port), Reply.bulk(id))));
            case "nodes" ->
                Reply.verbatim(
                        protocol,
                        id + " " + host + ":" + port + "@0 myself,master - 0 0 1 connected 0-" + (Slots.COUNT - 1)
                                + "\n");
            case "shards" -> shards(client, id, host, port);
            case "info" -> Reply.verbatim(protocol, info());
            default ->
                ServerCommands.refuseAdministration(
                        client.executor(), "CLUSTER " + request.shown(1).toUpperCase(Locale.ROOT));
        };
    }

    private InetSocketAddress address(Session client) {
        if (announce != null) {
            return announce;
        }
        InetSocketAddress local = client.identity().peer.local();
        return InetSocketAddress.createUnresolved(local.getAddress().getHostAddress(), local.getPort());
    }

    private static Reply shards(Session client, String id, String host, int port) {
        boolean tls = client.identity().peer.tls();
        Reply node = Reply.map(
                client.protocol(),
                Reply.bulk("id"),
                Reply.bulk(id),
                Reply.bulk(tls ? "tls-port" : "port"),
                Reply.integer(port),
                Reply.bulk("ip"),
                Reply.bulk(host),
                Reply.bulk("endpoint"),
                Reply.bulk(host),
                Reply.bulk("role"),
                Reply.bulk("master"),
                Reply.bulk("replication-offset"),
                Reply.integer(0),
                Reply.bulk("health"),
                Reply.bulk("online"));
        return Reply.array(Reply.map(
                client.protocol(),
                Reply.bulk("slots"),
                Reply.array(Reply.integer(0), Reply.integer(Slots.COUNT - 1)),
                Reply.bulk("nodes"),
                Reply.array(node)));
    }

    /** Always "ok": the proxy waits out a failover, where a client that is told "fail" gives up. */
    private static String info() {
        return String.join(
                "\r\n",
                "cluster_state:ok",
                "cluster_slots_assigned:" + Slots.COUNT,
                "cluster_slots_ok:" + Slots.COUNT,
                "cluster_slots_pfail:0",
                "cluster_slots_fail:0",
                "cluster_known_nodes:1",
                "cluster_size:1",
                "cluster_current_epoch:1",
                "cluster_my_epoch:1",
                "");
    }
}
