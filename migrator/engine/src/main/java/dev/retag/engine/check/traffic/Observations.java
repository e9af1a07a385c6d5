package dev.retag.engine.check.traffic;

import dev.retag.client.names.Key;
import dev.retag.client.names.SlotSet;
import dev.retag.client.protocol.ProxyName;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.NodeClients;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.ServerReply;
import dev.retag.redis.traffic.KeyedOperation;
import dev.retag.redis.traffic.SeenOperation;
import dev.retag.redis.traffic.TrafficCounter;
import dev.retag.redis.traffic.TrafficProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is known of the application's operations and load: what proxies have stored, and what MONITOR adds to that. */
public final class Observations implements Consumer<KeyGroup> {
    private static final Logger LOG = LoggerFactory.getLogger(Observations.class);

    private static final long SHORTEST_RATE_MS = 50;

    private final TrafficCounter operations = new TrafficCounter();
    private final TrafficCounter monitored = new TrafficCounter();

    /** By their fields in the hash. */
    private final Map<String, TrafficProfile> running = new TreeMap<>();

    private final SplittableRandom random = new SplittableRandom(1);
    private final long nowMs;
    private final EarlierRenames earlier;
    private @Nullable TrafficSummary monitor;

    /** With nothing from proxies. */
    public Observations() {
        this(1, new EarlierRenames(List.of()));
    }

    private Observations(long nowMs, EarlierRenames earlier) {
        this.earlier = earlier;
        this.nowMs = nowMs;
    }

    /** Starts from what the cluster's proxies have stored. A user who may not read that starts from nothing.
     *
     * @param job whose old names are wanted, or empty
     */
    public static Observations ofProxies(Cluster cluster, String job) {
        ServerReply stored = cluster.callAll(List.of(Command.of("HGETALL", TrafficProfile.HASH)))
                .get(0);
        EarlierRenames earlier = EarlierRenames.of(cluster, job);
        if (stored.isError("NOPERM") || stored.items().isEmpty()) {
            return new Observations(1, earlier);
        }
        Observations seen = new Observations(cluster.timeAt(TrafficProfile.HASH.slot()), earlier);
        Map<String, String> fields = new TreeMap<>(stored.texts());
        String cleared = Objects.requireNonNullElse(fields.remove(TrafficProfile.CLEARED), "");
        fields.forEach((proxy, json) -> {
            try {
                if (TrafficProfile.isSince(proxy, cleared)) {
                    seen.add(proxy, earlier.applyTo(TrafficProfile.fromJson(json)));
                }
            } catch (IllegalArgumentException e) {
                LOG.warn(
                        "What {} has stored in {} is left out: {}", Key.of(proxy), TrafficProfile.HASH, e.getMessage());
            }
        });
        return seen;
    }

    private void add(String field, TrafficProfile profile) {
        operations.adopt(profile);
        if (profile.isCurrent(nowMs)) {
            running.put(field, profile);
        }
    }

    /** Has the proxies start afresh. It writes nothing where they have stored nothing. */
    public static void clear(Cluster cluster) {
        Key hash = TrafficProfile.HASH;
        ServerReply exists =
                cluster.callAll(List.of(Command.of("EXISTS", hash))).get(0);
        if (!exists.isError() && exists.number() > 0) {
            cluster.callAll(List.of(
                            Command.of("UNLINK", hash),
                            Command.of("HSET", hash, TrafficProfile.CLEARED, cluster.timeAt(hash.slot())),
                            Command.of("PEXPIREAT", hash, cluster.timeAt(hash.slot()) + TrafficProfile.KEPT_FOR_MS)))
                    .forEach(ServerReply::orThrow);
        }
    }

    /** Whether MONITOR on these slots' nodes would add nothing: only proxies are connected, and they see every key. */
    public boolean proxiesSeeEverything(Cluster cluster, SlotSet slots) {
        TrafficProfile all = operations.profile(nowMs, 0);
        if (running.values().stream().allMatch(profile -> profile.commands() == 0)
                || all.incomplete()
                || all.operations().stream().anyMatch(seen -> seen.example().hidesKeys())) {
            return false;
        }
        return cluster.retrying(() -> cluster.topology().primariesOf(slots).stream()
                .map(node -> NodeClients.of(cluster.on(node), "normal"))
                .allMatch(clients -> clients.isPresent()
                        && clients.get().stream()
                                .map(NodeClients.Client::name)
                                .allMatch(name ->
                                        ConnectionNames.isRetag(name) || isCounting(ProxyName.owner("", name)))));
    }

    /** A proxy that was started with a plan counts nothing. */
    private boolean isCounting(@Nullable String proxyId) {
        return proxyId != null
                && running.keySet().stream().anyMatch(field -> field.startsWith(TrafficProfile.fieldOf(proxyId, "")));
    }

    /** Counts an operation that MONITOR shows. */
    @Override
    public void accept(KeyGroup group) {
        if (!group.isUse()) {
            return;
        }
        List<Key> keys = group.operation().operands().stream()
                .map(KeyedOperation.Operand::key)
                .toList();
        for (int command = 0; command < group.commands(); command++) {
            monitored.command(keys.get(random.nextInt(keys.size())), 1);
        }
        if (keys.size() > 1 && !KeyGroup.isSplitByProxy(group.command())) {
            operations.operation(group.command(), keys, 1, group.client(), group::operation);
        }
    }

    public void monitorEnded(TrafficSummary summary) {
        monitor = summary;
    }

    /** One of each kind. A script whose text MONITOR did not show is left out if a proxy has described it. */
    public List<SeenOperation> operations() {
        List<SeenOperation> all = operations.profile(nowMs, 0).operations();
        Set<String> understood = all.stream()
                .map(SeenOperation::example)
                .filter(example -> example.isUnderstood() && !example.hidesKeys())
                .map(KeyedOperation::command)
                .collect(Collectors.toSet());
        return all.stream()
                .filter(seen -> seen.example().isUnderstood()
                        || !understood.contains(seen.example().command()))
                .toList();
    }

    /** The operation as it would read for this tag; null if it is not known to run there. */
    public @Nullable KeyedOperation on(SeenOperation kind, Key tag) {
        KeyedOperation counted = kind.on(tag);
        return counted != null ? counted : earlier.onSibling(kind.example(), tag);
    }

    /** Whether the plan of an earlier job lists the key that has this name now. */
    public boolean wasMadeIndependent(Key name) {
        return earlier.isIndependent(name);
    }

    /** Whether some operation, on any tag, has used one of Redisson's channels or companion keys. */
    public boolean showsRedisson() {
        return operations().stream()
                .flatMap(seen -> seen.example().keys().stream())
                .anyMatch(key -> key.toString().startsWith("redisson_"));
    }

    /** Whether there were more kinds of operation than could be kept. */
    public boolean isIncomplete() {
        return operations.profile(nowMs, 0).incomplete();
    }

    /** The load as the running proxies have counted it. */
    public List<TrafficProfile> proxiedLoad() {
        return List.copyOf(running.values());
    }

    /** The load as MONITOR has shown it; none if it did not run. */
    public List<TrafficProfile> monitoredLoad() {
        return monitor == null ? List.of() : List.of(monitored.profile(nowMs, monitor.durationMs()));
    }

    /** Such as "2 proxies over 3 days". */
    public String describeProxies() {
        long seconds = running.values().stream()
                        .mapToLong(TrafficProfile::durationMs)
                        .max()
                        .orElse(0)
                / 1000;
        String time = seconds < 7_200
                ? seconds + " s"
                : seconds < 172_800 ? seconds / 3_600 + " hours" : seconds / 86_400 + " days";
        return (running.size() == 1 ? "1 proxy" : running.size() + " proxies") + " over " + time;
    }

    /** Each sampled key of these profiles, with the commands a second that it stands for. A mere moment says nothing. */
    public static Map<Key, Double> rates(List<TrafficProfile> profiles) {
        Map<Key, Double> rates = new HashMap<>();
        for (TrafficProfile profile : profiles) {
            if (profile.durationMs() >= SHORTEST_RATE_MS) {
                double each = 1000.0
                        * profile.commands()
                        / profile.durationMs()
                        / profile.sample().size();
                profile.sample().forEach(key -> rates.merge(key, each, Double::sum));
            }
        }
        return rates;
    }
}
