package dev.retag.engine.redis.cluster;

import dev.retag.engine.RetagException;
import dev.retag.engine.Workers;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.NodeDialer;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.SlotMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a node that is down, which is waited for, from one that announces an address this machine cannot reach, as
 * behind NAT, in a container or through a tunnel. No wait cures that.
 */
final class AnnouncedAddresses {
    private static final Logger LOG = LoggerFactory.getLogger(AnnouncedAddresses.class);
    private static final int MAX_PROBES = 3;
    private static final int PONG_RECEIVED = 5;

    /** Gossip can raise the time of a dead node's last pong, but not far past its death. */
    private static final long GOSSIP_SLACK_MS = 1000;

    private final NodeDialer dialer;
    private final Map<ServerNode, Long> firstFailedAt = new ConcurrentHashMap<>();
    private final Set<ServerNode> knownAlive = ConcurrentHashMap.newKeySet();
    private volatile SlotMap.Hosts hosts = SlotMap.Hosts.PREFERRED;

    AnnouncedAddresses(NodeDialer dialer) {
        this.dialer = dialer;
    }

    ClusterTopology topology(ServerReply slots, ServerNode asked) {
        return new ClusterTopology(slots, asked.host(), hosts);
    }

    /** Settles, from the seed's CLUSTER SLOTS, which of their addresses the nodes are reached by. */
    void choose(ServerNode seed, ServerReply slots) {
        List<TransientFault> failures = new ArrayList<>();
        SlotMap.Hosts chosen =
                SlotMap.chooseHosts(slots.items(), seed.host(), List.of(seed.host() + ":" + seed.port()), members -> {
                    List<ServerNode> nodes =
                            members.stream().map(ClusterTopology::node).toList();
                    TransientFault failure = nodes.stream().anyMatch(dialer::hasReached) ? null : failureOfAll(nodes);
                    if (failure != null) {
                        failures.add(failure);
                    }
                    return failure == null;
                });
        if (chosen == null) {
            throw unreachable(seed + " answers, but the addresses that its cluster announces do not", failures.get(0));
        }
        if (!failures.isEmpty()) {
            LOG.info("The nodes' preferred addresses cannot be reached, so their other announced addresses are used");
        }
        hosts = chosen;
    }

    /** Null as soon as one answers. They are tried side by side, because a filtered address takes a whole timeout. */
    private @Nullable TransientFault failureOfAll(List<ServerNode> nodes) {
        List<ServerNode> probed = nodes.subList(0, Math.min(MAX_PROBES, nodes.size()));
        CompletableFuture<@Nullable TransientFault> verdict = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(probed.size());
        for (ServerNode node : probed) {
            Workers.daemon("retag-probe", () -> {
                        TransientFault failure = failureOf(node);
                        if (failure == null || left.decrementAndGet() == 0) {
                            verdict.complete(failure);
                        }
                    })
                    .start();
        }
        return verdict.join();
    }

    private @Nullable TransientFault failureOf(ServerNode node) {
        try {
            dialer.dial(node).close();
            return null;
        } catch (TransientFault e) {
            return e;
        } catch (RuntimeException refusedLogin) {
            // It was reached. The first real connection reports the rest.
            return null;
        }
    }

    /** Fails for good if this primary was never reached, although the peer has heard from it since the first try. */
    Link dial(ServerNode primary, Commands peer) {
        boolean alive = knownAlive.contains(primary);
        try {
            return dialer.dial(primary);
        } catch (TransientFault e) {
            if (dialer.hasReached(primary)) {
                throw e;
            }
            if (alive) {
                throw unreachable("A primary answers the other nodes, but not at the address that it announces", e);
            }
            lookForPong(primary, peer);
            throw e;
        }
    }

    private void lookForPong(ServerNode primary, Commands peer) {
        List<ServerReply> replies = peer.callAll(List.of(Command.of("TIME"), Command.of("CLUSTER", "NODES")));
        long since = firstFailedAt.computeIfAbsent(
                primary, unused -> replies.get(0).items().get(0).number() * 1000 + 1000);
        replies.get(1)
                .text()
                .lines()
                .filter(line -> line.startsWith(primary.id() + " "))
                .map(line -> line.split(" ", -1))
                .filter(words ->
                        words[2].contains("myself") || Long.parseLong(words[PONG_RECEIVED]) > since + GOSSIP_SLACK_MS)
                .forEach(words -> knownAlive.add(primary));
    }

    private static RetagException unreachable(String fact, TransientFault failure) {
        return RetagException.failed(
                fact + " (" + failure.getMessage() + "). retag needs every primary at its announced address. Run it"
                        + " inside the cluster's network, or set cluster-announce-ip, cluster-announce-port or"
                        + " cluster-announce-hostname to what this machine can reach.",
                failure);
    }
}
