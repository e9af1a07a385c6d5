package dev.retag.proxy.jobs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.retag.client.names.Slots;
import dev.retag.client.protocol.Catalogue;
import dev.retag.client.protocol.CatalogueView;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.io.Loop;
import dev.retag.proxy.resp.Reply;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Topology;
import dev.retag.proxy.upstream.Backend;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the catalogue from every primary, on the control loop, and mends the copies that are behind. */
final class CatalogueWatch {
    private static final long POLL_MS = 500;

    private final Backend control;
    private final Loop loop;
    private final CatalogueView view;
    private final Runnable onReading;
    private final AtomicBoolean requested = new AtomicBoolean();

    /** The copy that was last read in each primary's first slot. */
    private final Map<Integer, Map<String, String>> copies = new ConcurrentHashMap<>();

    private volatile long sentAt;
    private volatile @Nullable Reply lastError;
    private volatile @Nullable String unreadable;

    CatalogueWatch(Backend control, Runnable onReading) {
        this.control = control;
        this.loop = control.loop();
        this.sentAt = loop.nanoTime();
        this.view = new CatalogueView(Catalogue.LEASE.toNanos(), sentAt);
        this.onReading = onReading;
    }

    CatalogueView view() {
        return view;
    }

    /**
     * Returns once most copies say that a proxy has run. A switch or a {@code forget} that did not see that has written
     * to those copies already, so this proxy has read it.
     */
    void start(Duration maxWait) {
        view.note(Catalogue::proxied);
        long began = loop.nanoTime();
        while (!isAnnounced() || !view.readSince(began)) {
            Reply error = lastError;
            String fault = unreadable;
            if (fault != null) {
                throw new ProxyException(ProxyException.Kind.REFUSED, fault);
            }
            if (error != null
                    && !error.isRefusal()
                    && (error.isError("NOPERM") || error.text().contains("can't run this command"))) {
                throw new ProxyException(
                        ProxyException.Kind.REFUSED,
                        "Cannot use the catalogue (" + trouble()
                                + "). Give the proxy's user the rights in docs/access.md.");
            }
            if (loop.nanoTime() - began > maxWait.toNanos()) {
                throw new ProxyException(
                        ProxyException.Kind.UNREACHABLE,
                        "Cannot use the catalogue on most primaries: " + trouble() + ". Check the cluster.");
            }
            loop.execute(() -> read(this::mend));
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10) + (loop.nanoTime() - began) / 10);
        }
        loop.execute(() -> loop.every(POLL_MS, () -> read(this::mend)));
    }

    private boolean isAnnounced() {
        List<Integer> slots = firstSlots();
        return 2
                        * slots.stream()
                                .filter(slot -> Catalogue.saysProxied(copies.getOrDefault(slot, Map.of())))
                                .count()
                > slots.size();
    }

    /** Whether a reading counts that was sent after this time. If none has been sent, one is now. Any thread may ask. */
    boolean readSince(long time) {
        if (view.readSince(time)) {
            return true;
        }
        if (sentAt - time <= 0 && !requested.getAndSet(true)) {
            loop.execute(() -> read(slot -> {}));
        }
        return false;
    }

    /** Why the last primary that failed did so. */
    String trouble() {
        Reply error = lastError;
        return Objects.requireNonNullElse(unreadable, error == null ? "no answer" : error.text());
    }

    private List<Integer> firstSlots() {
        Map<Node, Integer> first = new LinkedHashMap<>();
        Topology topology = control.topology();
        int primaries = topology.cluster(false).primaries().size();
        for (int slot = 0; slot < Slots.COUNT && first.size() < primaries; slot++) {
            Node owner = topology.owner(slot);
            if (owner != null) {
                first.putIfAbsent(owner, slot);
            }
        }
        return List.copyOf(first.values());
    }

    private void read(IntConsumer afterEach) {
        requested.set(false);
        sentAt = loop.nanoTime();
        List<Integer> slots = firstSlots();
        CatalogueView.Round round = view.begin(slots.size(), sentAt);
        copies.keySet().retainAll(slots);
        for (int slot : slots) {
            Futures.then(readCopy(slot), reply -> {
                if (reply.isError()) {
                    lastError = reply;
                } else {
                    take(round, slot, reply);
                    afterEach.accept(slot);
                }
            });
        }
    }

    /** The copy's fields, or OK if it has not changed. */
    private CompletableFuture<Reply> readCopy(int slot) {
        return Futures.unlessError(
                control.askAsProxy(slot, Request.of("HGET", keyIn(slot), Catalogue.STAMP)), stamp -> {
                    Map<String, String> known = copies.get(slot);
                    return (known != null && !stamp.isNil() && stamp.text().equals(known.get(Catalogue.STAMP)))
                            ? completedFuture(Reply.OK)
                            : control.askAsProxy(slot, Request.of("HGETALL", keyIn(slot)));
                });
    }

    private void take(CatalogueView.Round round, int slot, Reply reply) {
        Map<String, String> copy = reply.isAggregate() ? fields(reply) : Map.of();
        try {
            boolean counts = round.answered(copy);
            if (reply.isAggregate()) {
                copies.put(slot, copy);
            }
            if (counts || !copy.isEmpty()) {
                onReading.run();
            }
        } catch (IllegalArgumentException e) {
            unreadable = e.getMessage();
        }
    }

    private void mend(int slot) {
        List<String> missing = view.known().catalogue().arguments(copies.getOrDefault(slot, Map.of()));
        if (!missing.isEmpty()) {
            List<String> words = Stream.concat(Stream.of("EVAL", Catalogue.SCRIPT, "1", keyIn(slot)), missing.stream())
                    .map(Request::utf8)
                    .toList();
            Futures.then(control.askAsProxy(slot, Request.of(words)), reply -> {
                if (reply.isError()) {
                    lastError = reply;
                }
            });
        }
    }

    private static String keyIn(int slot) {
        return Catalogue.keyIn(slot).toString();
    }

    /** The reply to an HGETALL. */
    static Map<String, String> fields(Reply reply) {
        Map<String, String> fields = new HashMap<>();
        List<Reply> items = reply.items();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(items.get(i).utf8(), items.get(i + 1).utf8());
        }
        return fields;
    }
}
