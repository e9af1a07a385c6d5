package dev.retag.engine.check.traffic;

import dev.retag.client.names.KeyShape;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.check.Background;
import dev.retag.engine.plan.Case;
import dev.retag.engine.plan.Finding;
import dev.retag.engine.plan.FindingCode;
import dev.retag.engine.plan.Plan;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.KeyScan;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.Node;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.redis.CommandTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the clients that use moving keys without going through the job's proxies. No hold would stop them. */
public final class Bypass {
    private static final Logger LOG = LoggerFactory.getLogger(Bypass.class);
    private static final Duration WATCH = Duration.ofSeconds(1);
    private static final long MOST_LINES = 100_000;
    private static final int MOST_CLIENTS = 10_000;

    private final Cluster cluster;
    private final Plan plan;

    public Bypass(Cluster cluster, Plan plan) {
        this.cluster = cluster;
        this.plan = plan;
    }

    /** Watches the nodes of the old names for a second. Each host is one case. */
    public Optional<Finding> finding() {
        SlotSet slots = KeyScan.Scope.of(plan.mapping().sources()).slots();
        List<Case> cases = new ArrayList<>();
        try {
            CommandTable keys = new CommandTable(cluster.call(Command.of("COMMAND")));
            cluster.topology().primariesOf(slots).stream()
                    .map(node -> Background.start(() -> watch(node, keys)))
                    .toList()
                    .forEach(watched -> cases.addAll(watched.await()));
        } catch (ServerError e) {
            LOG.info("MONITOR or COMMAND is not allowed, so clients that bypass the proxy were not looked for");
        }
        return FindingCode.BYPASS.found(
                plan,
                "Clients use keys that move without going through the proxy. They would stay on the old names.",
                "Point them at the proxy, or stop them.",
                cases.stream()
                        .collect(Collectors.toMap(Case::name, one -> one, (one, other) -> one, TreeMap::new))
                        .values());
    }

    private List<Case> watch(Node node, CommandTable keys) {
        Optional<List<Connections.Client>> before = Connections.list(cluster.on(node), "normal");
        if (before.stream().flatMap(List::stream).noneMatch(client -> Connections.isRetag(client.name()))) {
            LOG.info(
                    "Connections to {} cannot be listed or named, so clients that bypass the proxy were not looked for",
                    node);
            return List.of();
        }
        Watch watch = new Watch(keys);
        cluster.monitor(
                node,
                WATCH,
                () -> {
                    if (!watch.hasBegun()) {
                        begin(watch, node);
                    }
                    return watch.isFull();
                },
                watch::accept);
        return watch.cases();
    }

    /**
     * With MONITOR already on, a connection that sends anything after this list is either on it or is seen to take its
     * name. A proxy's connection that closed just before would be on no list, so earlier commands do not count.
     */
    private void begin(Watch watch, Node node) {
        Connections listed = new Connections(Connections.list(cluster.on(node), "normal"));
        List<Reply> time = cluster.on(node).call(Command.of("TIME")).items();
        watch.begin(listed, time.get(0).number() * 1000 + time.get(1).number() / 1000);
    }

    private boolean isOurs(String name) {
        return Connections.isRetag(name) || Connections.isProxyOf(plan.job(), name);
    }

    private final class Watch {
        private final Connections named = new Connections(Optional.empty());
        private final CommandTable keys;
        private final Map<String, String> commandByAddress = new TreeMap<>();
        private String caller = "";
        private long lines;
        private @Nullable Connections listed;
        private long listedAtMs;

        Watch(CommandTable keys) {
            this.keys = keys;
        }

        synchronized boolean hasBegun() {
            return listed != null;
        }

        synchronized void begin(Connections connections, long atMs) {
            listed = connections;
            listedAtMs = atMs;
            lines = 0;
        }

        synchronized boolean isFull() {
            return lines >= MOST_LINES;
        }

        synchronized void accept(byte[] bytes) {
            lines++;
            MonitorLine line = MonitorLine.parse(bytes);
            if (line == null) {
                return;
            }
            // A script's calls follow it.
            caller = line.isFromScript() ? caller : line.client();
            named.learn(line);
            if (listed == null
                    || caller.isEmpty()
                    || isOurs(listed.nameOf(caller))
                    || isOurs(named.nameOf(caller))
                    || line.millis() <= listedAtMs
                    || line.database() != cluster.access().database()
                    || commandByAddress.size() >= MOST_CLIENTS) {
                return;
            }
            keys.keysOf(line).stream()
                    .filter(key -> plan.mapping().forward(key) != null)
                    .findFirst()
                    .ifPresent(key -> commandByAddress.putIfAbsent(
                            caller, line.command() + " " + KeyShape.of(key, plan.mapping())));
        }

        synchronized List<Case> cases() {
            return commandByAddress.entrySet().stream()
                    .map(seen -> new Case(
                            seen.getKey().replaceFirst(":\\d+$", ""), seen.getKey() + " sent " + seen.getValue(), 1))
                    .toList();
        }
    }
}
