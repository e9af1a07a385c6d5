package dev.retag.engine.check.traffic;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.MonitorLine;
import dev.retag.engine.redis.wire.ServerError;
import dev.retag.engine.redis.wire.ServerNode;
import dev.retag.redis.CommandTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns MONITOR output, live or saved, into the groups of keys that the application uses together. */
public final class Traffic {
    private static final Logger LOG = LoggerFactory.getLogger(Traffic.class);

    /** A brief watch ends after this long if the node is busy only with retag, its proxies and the gate's clients. */
    private static final Duration ONLY_OURS = Duration.ofMillis(1500);

    /**
     * Whose traffic is not the application's own. retag's commands never are.
     *
     * @param connection by a connection's name
     * @param mapped a connection of a proxy, of whose traffic only the keys that are used together matter
     * @param scan by the pattern of a SCAN, for where connections cannot be listed
     */
    public record Ignored(Predicate<String> connection, Predicate<String> mapped, Predicate<Key> scan) {
        public static final Ignored NOBODY = new Ignored(name -> false, name -> false, pattern -> false);
    }

    private final Cluster cluster;
    private final Ignored ignored;
    private final Progress progress;
    private final Consumer<KeyGroup> out;
    private @Nullable CommandTable keys;
    private long commands;

    /** The consumer gets one call at a time, on any thread. */
    public Traffic(Cluster cluster, Ignored ignored, Progress progress, Consumer<KeyGroup> out) {
        this.cluster = cluster;
        this.ignored = ignored;
        this.progress = progress;
        this.out = out;
    }

    /** Hands over every operation that has a key. Only the nodes that serve these slots are watched. */
    public TrafficSummary observe(TrafficSource source, SlotSet slots) {
        progress.begin("observing traffic", 0, 0);
        try {
            if (source instanceof TrafficSource.Log log) {
                return replay(log.file());
            }
            List<Integer> oneOfEachNode = MonitorWindow.oneSlotOfEachNode(cluster, slots);
            return source instanceof TrafficSource.Brief brief
                    ? monitor(busy(oneOfEachNode), brief.duration(), brief.commands())
                    : monitor(oneOfEachNode, ((TrafficSource.Live) source).duration(), Long.MAX_VALUE);
        } catch (ServerError e) {
            String denied = "The servers do not allow MONITOR or COMMAND (" + e.reply() + ")";
            String cure = " Grant +monitor +command to this user, or have someone who may save MONITOR's output, and"
                    + " pass that file with --monitor-log.";
            if (!(source instanceof TrafficSource.Brief)) {
                throw RetagException.failed(denied + "." + cure, e);
            }
            return new TrafficSummary(
                    "no node",
                    0,
                    denied + ", so multi-key commands, scripts that build names, and KEYS and SCAN patterns were not"
                            + " checked." + cure);
        }
    }

    private TrafficSummary replay(Path file) {
        Operations operations = operations(new ConnectionNames(Optional.empty()), () -> {});
        AtomicReference<@Nullable MonitorLine> first = new AtomicReference<>();
        AtomicReference<@Nullable MonitorLine> last = new AtomicReference<>();
        MonitorLog.read(file, line -> {
            cluster.stop().check();
            first.compareAndSet(null, line);
            last.set(line);
            operations.accept(line);
        });
        operations.end();
        long millis = Objects.requireNonNull(last.get()).millis()
                - Objects.requireNonNull(first.get()).millis();
        return new TrafficSummary("the log " + file.getFileName(), commands, Math.max(0, millis), "");
    }

    private List<Integer> busy(List<Integer> slots) {
        List<Boolean> idle = MonitorWindow.onEach(
                slots,
                slot -> cluster.retrying(
                        () -> Activity.isIdle(cluster, cluster.topology().owner(slot))));
        return IntStream.range(0, slots.size())
                .filter(i -> !idle.get(i))
                .mapToObj(slots::get)
                .toList();
    }

    private TrafficSummary monitor(List<Integer> slots, Duration duration, long maxLines) {
        if (slots.isEmpty()) {
            return new TrafficSummary("idle nodes, which were not watched", 0, "");
        }
        // Read first, so that no node runs under MONITOR meanwhile.
        var unused = keys();
        String nodes = "MONITOR on " + Words.count(slots.size(), "node") + " for ";
        LOG.info(
                "Running {}{}{}. It can halve a node's throughput meanwhile.",
                nodes,
                maxLines < Long.MAX_VALUE ? "up to " : "",
                spelled(duration));
        List<MonitorWindow.Result> windows = MonitorWindow.onEach(
                slots, slot -> MonitorWindow.watch(cluster, slot, duration, maxLines, node -> reader(node, maxLines)));
        Duration longest = Collections.max(
                windows.stream().map(MonitorWindow.Result::watched).toList());
        boolean cutShort = windows.stream().anyMatch(MonitorWindow.Result::cutShort);
        boolean blind = windows.stream().anyMatch(window -> window.cutShort() && window.lines() == 0);
        synchronized (this) {
            return new TrafficSummary(
                    nodes + spelled(longest) + (cutShort ? ", cut short on a node too busy to follow" : ""),
                    commands,
                    longest.toMillis(),
                    blind ? "A node closed the MONITOR connection each time before it showed a command." : "");
        }
    }

    private static String spelled(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + " s" : duration.toMillis() + " ms";
    }

    private MonitorWindow.Reader reader(ServerNode node, long maxLines) {
        AtomicBoolean sawApplication = new AtomicBoolean(maxLines == Long.MAX_VALUE);
        Operations operations = operations(
                new ConnectionNames(NodeClients.of(cluster.on(node), "normal")), () -> sawApplication.set(true));
        return new MonitorWindow.Reader() {
            @Override
            public void accept(MonitorLine line) {
                operations.accept(line);
            }

            @Override
            public boolean hasSeenEnough(Duration elapsed) {
                return !sawApplication.get() && elapsed.compareTo(ONLY_OURS) > 0;
            }

            @Override
            public void end() {
                operations.end();
            }
        };
    }

    private synchronized CommandTable keys() {
        if (keys == null) {
            keys = new CommandTable(cluster.call(Command.of("COMMAND")));
        }
        return keys;
    }

    private Operations operations(ConnectionNames connections, Runnable onEach) {
        return new Operations(keys(), cluster.access().database(), connections, ignored, group -> {
            onEach.run();
            emit(group);
        });
    }

    private synchronized void emit(KeyGroup group) {
        commands += group.commands();

        out.accept(group);
    }
}
