package dev.retag.proxy.jobs;

import dev.retag.client.names.Key;
import dev.retag.client.names.KeyPattern;
import dev.retag.client.names.KeyShape;
import dev.retag.client.names.Mapping;
import dev.retag.client.protocol.CatalogueEntry;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Naming;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.upstream.Backend;
import dev.retag.proxy.upstream.NodeConnection;
import dev.retag.proxy.upstream.Purpose;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises it when something writes an old name of a finished job directly, which the proxy would hide. It runs on the
 * control loop, and hears of writes through CLIENT TRACKING on the old names' prefixes.
 */
final class OldNameWatch {
    private static final Logger LOG = LoggerFactory.getLogger(OldNameWatch.class);
    private static final long PERIOD_MS = 1_000;

    /** Keys that stay can share a prefix with old names. Past this many in a period, the watch rests and so spares the node. */
    private static final int MAX_KEYS_A_PERIOD = 1_000;

    private static final int PERIODS_OF_REST = 30;
    private static final int PERIODS_BETWEEN_WARNINGS = 60;

    private record Watched(List<String> prefixes, NodeConnection connection) {}

    private final Backend control;
    private final CatalogueWatch catalogue;
    private final Supplier<Naming> naming;
    private final Map<Node, Watched> watched = new HashMap<>();
    private final Map<String, Long> warnedIn = new HashMap<>();
    private final AtomicLong count = new AtomicLong();
    private List<CatalogueEntry> done = List.of();
    private Map<String, Mapping> rules = Map.of();
    private long period;
    private long restUntil;
    private int heard;
    private boolean looking;
    private boolean denied;

    OldNameWatch(Backend control, CatalogueWatch catalogue, Supplier<Naming> naming) {
        this.naming = naming;
        this.control = control;
        this.catalogue = catalogue;
    }

    void start() {
        control.loop().every(PERIOD_MS, this::adjust);
        adjust();
    }

    long count() {
        return count.get();
    }

    private List<CatalogueEntry> doneNow() {
        return catalogue.view().known().catalogue().chain().stream()
                .filter(CatalogueEntry::isDone)
                .toList();
    }

    private void adjust() {
        period++;
        heard = 0;
        if (!done.equals(doneNow())) {
            done = doneNow();
            rules = done.stream().collect(Collectors.toMap(CatalogueEntry::job, CatalogueEntry::rules));
        }
        Map<Node, List<String>> wanted = period < restUntil ? Map.of() : prefixesByNode();
        watched.entrySet().removeIf(each -> {
            boolean stale = each.getValue().connection().isClosed()
                    || !each.getValue().prefixes().equals(wanted.get(each.getKey()));
            if (stale) {
                each.getValue().connection().close("the old names are not watched there any more");
            }
            return stale;
        });
        wanted.forEach((node, prefixes) -> watched.computeIfAbsent(node, unused -> watch(node, prefixes)));
    }

    /** A server refuses prefixes of which one starts with another, so only the shorter is kept. */
    private Map<Node, List<String>> prefixesByNode() {
        Map<Node, SortedSet<String>> all = new HashMap<>();
        for (Mapping mapping : rules.values()) {
            for (KeyPattern pattern : mapping.sources()) {
                List<Node> nodes = pattern.slot().isPresent()
                        ? Stream.ofNullable(
                                        control.topology().owner(pattern.slot().getAsInt()))
                                .toList()
                        : control.topology().cluster(false).primaries();
                nodes.forEach(node -> all.computeIfAbsent(node, unused -> new TreeSet<>())
                        .add(Naming.text(Key.of(pattern.prefix()))));
            }
        }
        Map<Node, List<String>> shortest = new HashMap<>();
        all.forEach((node, sorted) -> {
            List<String> kept = new ArrayList<>();
            sorted.stream()
                    .filter(prefix -> kept.isEmpty() || !prefix.startsWith(kept.get(kept.size() - 1)))
                    .forEachOrdered(kept::add);
            shortest.put(node, kept);
        });
        return shortest;
    }

    /** The subscription comes first: without one, a node buffers without limit for a proxy that is frozen. */
    private Watched watch(Node node, List<String> prefixes) {
        NodeConnection connection =
                control.connect(node, control.ownLogin(node, 3), Purpose.of(Purpose.Kind.CONTROL, this::onPush));
        List<String> tracking = new ArrayList<>(List.of("CLIENT", "TRACKING", "ON", "BCAST"));
        prefixes.forEach(prefix -> tracking.addAll(List.of("PREFIX", prefix)));
        Futures.then(
                Futures.unlessError(
                        connection.ask(Request.of("SUBSCRIBE", "retag:watch")),
                        ok -> connection.ask(Request.of(tracking))),
                reply -> {
                    if (reply.isError() && !reply.isRefusal() && !denied) {
                        denied = true;
                        LOG.info("Old names are not watched for direct writes: {}", reply.text());
                    }
                });
        return new Watched(prefixes, connection);
    }

    private boolean onPush(Reply push) {
        if (!push.items().get(0).text().equals("invalidate")) {
            return false;
        }
        Reply keys = push.items().get(1);
        for (Reply name : keys.isAggregate() ? keys.items() : List.<Reply>of()) {
            if (++heard > MAX_KEYS_A_PERIOD) {
                rest();
                break;
            }
            Key key = Naming.key(name.text());
            if (looking || naming.get().isGivenBack(key)) {
                continue;
            }
            rules.entrySet().stream()
                    .filter(job -> job.getValue().forward(key) != null)
                    .findFirst()
                    .ifPresent(job -> look(job.getKey(), key));
        }
        return true;
    }

    private void rest() {
        restUntil = period + PERIODS_OF_REST;
        control.loop()
                .execute(
                        () -> watched.values().forEach(each -> each.connection().close("too many writes to watch")));
    }

    /** A delete is no harm. And a rollback says in the catalogue that the job is not done before it writes an old name. */
    private void look(String job, Key key) {
        looking = true;
        long heardAt = control.loop().nanoTime();
        Futures.then(control.askAsProxy(key.slot(), Request.of("EXISTS", Naming.text(key))), exists -> {
            if (exists.isError("NOPERM") || (!exists.isError() && exists.number() > 0)) {
                raiseIfStillDone(job, key, heardAt);
            } else {
                looking = false;
            }
        });
    }

    private void raiseIfStillDone(String job, Key key, long heardAt) {
        if (!catalogue.readSince(heardAt)) {
            control.loop().after(20, () -> raiseIfStillDone(job, key, heardAt));
            return;
        }
        looking = false;
        Mapping mapping = rules.get(job);
        if (mapping != null && doneNow().stream().anyMatch(entry -> entry.job().equals(job))) {
            count.incrementAndGet();
            Long last = warnedIn.get(job);
            if (last == null || period - last > PERIODS_BETWEEN_WARNINGS) {
                warnedIn.put(job, period);
                LOG.warn(
                        "Something has written an old name of job {} without going through a proxy, and the application cannot see that write: {}. `retag status` lists such keys",
                        job,
                        KeyShape.of(key, mapping));
            }
        }
    }
}
