package dev.retag.engine.check.traffic;

import dev.retag.client.names.KeyShape;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.check.Unchecked;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.CommandTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the clients that use moving keys without going through the job's proxies. No hold would stop them. */
public final class Bypass {
    private static final Duration WATCH = Duration.ofSeconds(1);
    private static final long MAX_LINES = 100_000;
    private static final int MAX_CLIENTS = 10_000;

    private final Cluster cluster;
    private final Plan plan;
    private final Map<String, Case> byHost = new ConcurrentHashMap<>();
    private final Unchecked unchecked = new Unchecked();

    public Bypass(Cluster cluster, Plan plan) {
        this.cluster = cluster;
        this.plan = plan;
    }

    /** Watches the nodes of the old names for a second. Each host is one case. */
    public List<Finding> findings() {
        SlotSet slots = KeyScan.Scope.of(plan.mapping().sources()).slots();
        try {
            CommandTable keys = new CommandTable(cluster.call(Command.of("COMMAND")));
            var unused =
                    MonitorWindow.onEach(MonitorWindow.oneSlotOfEachNode(cluster, slots), slot -> watch(slot, keys));
        } catch (ServerError e) {
            cannotLook("MONITOR or COMMAND is not allowed");
        }
        Optional<Finding> bypass = FindingCode.BYPASS.found(
                plan,
                "Clients use keys that move without going through the proxy. They would stay on the old names.",
                "Point them at the proxy, or stop them.",
                new TreeMap<>(byHost).values());
        return Stream.concat(bypass.stream(), unchecked.finding(plan).stream()).toList();
    }

    private boolean watch(int slot, CommandTable keys) {
        if (!cluster.retrying(() -> canTellConnectionsApart(cluster.topology().owner(slot)))) {
            return false;
        }
        MonitorWindow.Result window =
                MonitorWindow.watch(cluster, slot, WATCH, MAX_LINES, node -> new Watch(node, keys));
        if (window.cutShort() && window.lines() == 0) {
            cannotLook("A node keeps closing the MONITOR connection");
        }
        return true;
    }

    private boolean canTellConnectionsApart(ServerNode node) {
        boolean named = NodeClients.of(cluster.on(node), "normal").stream()
                .flatMap(List::stream)
                .anyMatch(client -> ConnectionNames.isRetag(client.name()));
        if (!named) {
            cannotLook("CLIENT LIST or CLIENT SETNAME is not allowed");
        }
        return named;
    }

    private void cannotLook(String why) {
        unchecked.add(Unchecked.Subject.BYPASS, why + ", so clients that bypass the proxy were not looked for.");
    }

    private boolean isOurs(String name) {
        return ConnectionNames.isRetag(name) || ConnectionNames.isProxyOf(plan.job(), name);
    }

    private final class Watch implements MonitorWindow.Reader {
        private final ConnectionNames named = new ConnectionNames(Optional.empty());
        private final CommandTable keys;
        private final ConnectionNames listed;
        private final long listedAtMs;
        private String caller = "";

        /**
         * With MONITOR already on, a connection that sends anything after this list is either on it or is seen to take
         * its name. A proxy's connection that closed just before would be on no list, so earlier commands do not count.
         */
        Watch(ServerNode node, CommandTable keys) {
            this.keys = keys;
            this.listed = new ConnectionNames(NodeClients.of(cluster.on(node), "normal"));
            List<ServerReply> time = cluster.on(node).call(Command.of("TIME")).items();
            this.listedAtMs = time.get(0).number() * 1000 + time.get(1).number() / 1000;
        }

        @Override
        public void accept(MonitorLine line) {
            // A script's calls follow it.
            caller = line.isFromScript() ? caller : line.client();
            named.learn(line);
            if (caller.isEmpty()
                    || isOurs(listed.nameOf(caller))
                    || isOurs(named.nameOf(caller))
                    || line.millis() <= listedAtMs
                    || line.database() != cluster.access().database()
                    || byHost.size() >= MAX_CLIENTS) {
                return;
            }
            String host = ConnectionNames.hostOf(caller);
            keys.keysOf(line).stream()
                    .filter(key -> plan.mapping().forward(key) != null)
                    .findFirst()
                    .ifPresent(key -> byHost.computeIfAbsent(
                            host,
                            unused -> new Case(
                                    host,
                                    caller + " sent " + line.command() + " " + KeyShape.of(key, plan.mapping()),
                                    1)));
        }
    }
}
