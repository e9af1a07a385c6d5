package dev.retag.engine.redis.cluster;

import dev.retag.engine.RetagException;
import dev.retag.engine.Stop;
import dev.retag.engine.redis.wire.Access;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.redis.wire.FirstContact;
import dev.retag.engine.redis.wire.Link;
import dev.retag.engine.redis.wire.NodeDialer;
import dev.retag.engine.redis.wire.RetryPolicy;
import dev.retag.engine.redis.wire.ServerClocks;
import dev.retag.engine.redis.wire.ServerInfo;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.engine.redis.wire.TransientFault;
import dev.retag.redis.SlotMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** A Redis Cluster. Thread-safe. Commands go to their slots' primaries, through redirects, resets and failovers. */
public final class Cluster implements Commands, ServerClocks, AutoCloseable {
    private static final long FRESH_TOPOLOGY = TimeUnit.MILLISECONDS.toNanos(10);

    private final Access access;
    private final Stop stop;
    private final NodeDialer dialer;
    private final AnnouncedAddresses addresses;
    private final Pool pool;
    private final Clocks clocks = new Clocks(this);
    private final Map<Right, Boolean> rights = new ConcurrentHashMap<>();
    private final Object refreshing = new Object();
    private volatile ClusterTopology topology =
            new ClusterTopology(ServerReply.ofItems(new ServerReply[0]), "", SlotMap.Hosts.PREFERRED);
    private volatile ServerNode topologySource;
    private long refreshedAt = System.nanoTime() - FRESH_TOPOLOGY;

    private Cluster(Access access, Stop stop) {
        this.access = access;
        this.stop = stop;
        this.topologySource = access.seeds().get(0);
        this.dialer = new NodeDialer(access, stop, this);
        this.addresses = new AnnouncedAddresses(dialer);
        this.pool = new Pool(this::open);
    }

    /** Fails at once, with the likely cause, if no node of the URL can be used. */
    public static Cluster connect(Access access, Stop stop) {
        Cluster cluster = new Cluster(access, stop);
        try {
            cluster.askSeeds();
            if (cluster.topology.primaries().isEmpty()) {
                throw RetagException.failed(access + " is in cluster mode but knows no slots."
                        + " Point the URL at a node of a formed cluster.");
            }
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e instanceof TransientFault fault ? FirstContact.explain(access, fault) : e;
        }
    }

    private void askSeeds() {
        TransientFault first = null;
        for (ServerNode seed : access.seeds()) {
            try {
                ServerReply slots = slots(seed);
                addresses.choose(seed, slots);
                topologySource = seed;
                topology = addresses.topology(slots, seed);
                return;
            } catch (TransientFault e) {
                first = first == null ? e : first;
            }
        }
        throw Objects.requireNonNull(first);
    }

    @Override
    public List<ServerReply> callAll(List<Command> commands) {
        return commands.isEmpty() ? List.of() : retrying(new Routing(this, commands)::attempt);
    }

    /** Runs the work again from its start after each {@link TransientFault}, on a fresh topology, under a deadline. */
    public <T> T retrying(Supplier<T> work) {
        return RetryPolicy.retry(access.retryFor(), stop, this::refresh, work);
    }

    /** One node, whatever the slots. If it does not serve, that is a {@link TransientFault}. */
    public Commands on(ServerNode node) {
        return commands -> send(node, commands).get();
    }

    /** Several nodes at once, each with its own pipeline. */
    public Map<ServerNode, List<ServerReply>> onEach(
            Collection<ServerNode> nodes, Function<ServerNode, List<Command>> pipeline) {
        Map<Link, Supplier<List<ServerReply>>> sent = new LinkedHashMap<>();
        Map<ServerNode, List<ServerReply>> replies = new LinkedHashMap<>();
        try {
            for (ServerNode node : nodes) {
                List<Command> commands = pipeline.apply(node);
                Link link = pool.take(node);
                sent.put(link, link.send(commands));
            }
            sent.forEach((link, awaited) -> replies.put(link.node(), link.served(awaited.get())));
        } catch (RuntimeException e) {
            sent.keySet().forEach(Link::close);
            throw e;
        }
        sent.keySet().forEach(pool::give);
        return replies;
    }

    /** Sends to one node now. The supplier waits for the replies, and must be called. */
    Supplier<List<ServerReply>> send(ServerNode node, List<Command> commands) {
        Link link = pool.take(node);
        Supplier<List<ServerReply>> sent = link.send(commands);
        return () -> {
            List<ServerReply> replies = link.served(sent.get());
            pool.give(link);
            return replies;
        };
    }

    public ServerInfo info(ServerNode node, String... sections) {
        return ServerInfo.of(on(node).callAll(Arrays.stream(sections)
                .map(section -> Command.of("INFO", section))
                .toList()));
    }

    /** A connection of the caller's own, for commands that leave state on it. */
    public Link open(ServerNode node) {
        ServerNode peer = topologySource;
        return !node.equals(peer) && topology.primaries().contains(node)
                ? addresses.dial(node, on(peer))
                : dialer.dial(node);
    }

    /**
     * Lends the work one pooled connection for each slot, to its primary. The work must end any WATCH or MULTI on it,
     * or close it.
     */
    public <T> T alone(List<Integer> slots, Function<List<Link>, T> work) {
        List<Link> links = new ArrayList<>();
        try {
            slots.forEach(slot -> links.add(pool.take(topology.owner(slot))));
            T result = work.apply(links);
            links.forEach(pool::give);
            return result;
        } catch (RuntimeException e) {
            links.forEach(Link::close);
            throw e;
        }
    }

    public ClusterTopology topology() {
        return topology;
    }

    /** Asks the nodes in turn, starting with the last one that answered. */
    public ClusterTopology refresh() {
        synchronized (refreshing) {
            if (System.nanoTime() - refreshedAt < FRESH_TOPOLOGY) {
                return topology;
            }
            Set<ServerNode> candidates = new LinkedHashSet<>(List.of(topologySource));
            candidates.addAll(topology.nodes());
            candidates.addAll(access.seeds());
            TransientFault last = TransientFault.outage("no node knows any slots", null);
            for (ServerNode node : candidates) {
                try {
                    ClusterTopology seen = addresses.topology(slots(node), node);
                    if (!seen.primaries().isEmpty()) {
                        topologySource = node;
                        refreshedAt = System.nanoTime();
                        topology = seen;
                        return seen;
                    }
                } catch (TransientFault e) {
                    last = e;
                    stop.check();
                }
            }
            throw last;
        }
    }

    /** Takes the next topology from this node, since the last one is in doubt. */
    void askFirst(ServerNode node) {
        synchronized (refreshing) {
            topologySource = node;
        }
    }

    private ServerReply slots(ServerNode node) {
        ServerReply reply =
                on(node).callAll(List.of(Command.of("CLUSTER", "SLOTS"))).get(0);
        if (reply.error().contains("cluster support disabled")) {
            throw RetagException.failed(node + " is not a Redis Cluster: it runs with cluster mode off, where hash"
                    + " tags have no effect. Point the URL at a node of the cluster.");
        }
        return reply;
    }

    public boolean allows(Right right) {
        return rights.computeIfAbsent(right, wanted -> retrying(() -> wanted.probe(this)));
    }

    /** Unix milliseconds by the clock of the node that serves this slot. */
    public long timeAt(int slot) {
        // Asked for every key, so the common case does without the closure of a retry.
        try {
            return clocks.now(topology.owner(slot));
        } catch (TransientFault e) {
            return retrying(() -> clocks.now(topology.owner(slot)));
        }
    }

    @Override
    public long timeReached(ServerNode node, long nanoTime) {
        return clocks.reached(node, nanoTime);
    }

    public Access access() {
        return access;
    }

    public Stop stop() {
        return stop;
    }

    Pool pool() {
        return pool;
    }

    @Override
    public void close() {
        pool.close();
        dialer.close();
    }
}
