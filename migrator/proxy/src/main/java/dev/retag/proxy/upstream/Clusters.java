package dev.retag.proxy.upstream;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import dev.retag.redis.SlotMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The home cluster and the target cluster, if there is one. Any thread may read them; one loop keeps them fresh. */
public final class Clusters {
    private static final long PERIOD = SECONDS.toNanos(2);
    private static final long LEAST_PERIOD_MS = 50;
    private static final long ANSWER_TIMEOUT = SECONDS.toNanos(1);

    private final Watch home;
    private final @Nullable Watch target;
    private final Replicas replicas = new Replicas();
    private final Refusals refusals = new Refusals();
    private volatile Topology topology = Topology.UNKNOWN;

    public Clusters(Endpoint home, @Nullable Endpoint target) {
        this.home = new Watch(home, false);
        this.target = target == null ? null : new Watch(target, true);
    }

    private Watch watch(boolean onTarget) {
        return onTarget ? requireNonNull(target) : home;
    }

    public boolean hasTarget() {
        return target != null;
    }

    public Endpoint endpoint(boolean onTarget) {
        return watch(onTarget).endpoint;
    }

    public Replicas replicas() {
        return replicas;
    }

    public Refusals refusals() {
        return refusals;
    }

    public Topology topology() {
        return topology;
    }

    /** Has the topology read again soon, after a redirect or a failed connection. */
    public void suspect(boolean onTarget) {
        watch(onTarget).stale = true;
    }

    /** Whether a URL, {@code redis[s]://host:port[/database]}, is that of a seed or a node of the target cluster. */
    public boolean isTarget(String url) {
        String[] parts = url.substring(url.indexOf("//") + 2).split("/", -1);
        Node node = Node.parse(true, parts[0], "");
        return target != null
                && (parts.length > 1 ? parts[1] : "0").equals(Integer.toString(target.endpoint.database()))
                && (target.seeds.contains(node) || topology.isListed(node));
    }

    /** Reads one cluster from the first seed that answers, and keeps trying and refreshing. Gives the last error. */
    public CompletableFuture<Reply> discover(boolean onTarget, Backend control) {
        Watch watch = watch(onTarget);
        CompletableFuture<Reply> outcome = completedFuture(Reply.refusal("no node is given"));
        for (Node seed : watch.seeds) {
            outcome = outcome.thenCompose(
                    earlier -> earlier.isError() ? watch.refresh(seed, control) : completedFuture(earlier));
        }
        return outcome.thenApply(reply -> {
            watch.askedAt = control.loop().nanoTime();
            control.loop().every(LEAST_PERIOD_MS, () -> watch.refreshIfDue(control));
            return reply;
        });
    }

    private final class Watch {
        final Endpoint endpoint;
        final List<Node> seeds;
        volatile boolean stale;
        long askedAt;
        private final boolean onTarget;
        private SlotMap.@Nullable Hosts hosts;
        private String lastSlots = "";
        private boolean asking;
        private int turn;

        Watch(Endpoint endpoint, boolean onTarget) {
            this.endpoint = endpoint;
            this.onTarget = onTarget;
            this.seeds = endpoint.seeds().stream()
                    .map(seed -> Node.parse(onTarget, seed, ""))
                    .toList();
        }

        /** Nodes take turns, because one that is cut off goes on describing the cluster as it last saw it. */
        void refreshIfDue(Backend control) {
            long waited = control.loop().nanoTime() - askedAt;
            if (asking ? waited > ANSWER_TIMEOUT : stale || waited > PERIOD) {
                stale = false;
                asking = true;
                askedAt += waited;
                List<Node> nodes = Stream.concat(topology.cluster(onTarget).nodes().stream(), seeds.stream())
                        .distinct()
                        .toList();
                Futures.then(refresh(nodes.get(Math.floorMod(turn++, nodes.size())), control), reply -> {
                    asking = false;
                    stale = stale || reply.isError();
                });
            }
        }

        CompletableFuture<Reply> refresh(Node node, Backend control) {
            return Futures.unlessError(control.askAsProxy(node, Request.of("CLUSTER", "SLOTS")), slots -> {
                if (slots.items().isEmpty()) {
                    return completedFuture(Reply.refusal(node + " knows of no slots"));
                }
                return chooseHosts(node, slots, control).thenApply(chosen -> {
                    hosts = chosen;
                    if (!slots.toString().equals(lastSlots)) {
                        lastSlots = slots.toString();
                        topology = topology.with(node, slots, chosen);
                    }
                    return slots;
                });
            });
        }

        /** Once, and on another thread, since it waits for nodes. Nodes that cannot be reached may only be down. */
        private CompletableFuture<SlotMap.Hosts> chooseHosts(Node sender, Reply slots, Backend control) {
            SlotMap.Hosts known = hosts;
            if (known != null) {
                return completedFuture(known);
            }
            Predicate<SlotMap.Member> reachable = member -> {
                Node node = new Node(onTarget, member.host(), member.port());
                return !control.loop()
                        .await(() -> control.askAsProxy(node, Request.of("PING")))
                        .isRefusal();
            };
            return control.loop()
                    .offLoop(() -> requireNonNullElse(
                            SlotMap.chooseHosts(
                                    slots.items(),
                                    sender.host(),
                                    seeds.stream().map(Node::toString).toList(),
                                    members -> members.stream()
                                                    .anyMatch(member ->
                                                            member.host().equals(sender.host()))
                                            || members.stream().limit(2).anyMatch(reachable)),
                            SlotMap.Hosts.PREFERRED));
        }
    }
}
