package dev.retag.proxy.journal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.retag.proxy.io.Futures;
import dev.retag.proxy.jobs.Admission;
import dev.retag.proxy.upstream.Backend;
import dev.retag.redis.journal.Header;
import dev.retag.redis.journal.JournalKeys;
import dev.retag.redis.journal.JournalNodes;
import dev.retag.redis.journal.Recovery;
import dev.retag.redis.journal.WriterRecord;
import dev.retag.redis.journal.WriterRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes this proxy's record, deletes the markers of its closed entries, and finishes the entries that nobody is seeing
 * to: those that its own operations have left, and those of proxies whose records have stopped changing. It does nothing
 * until a job has independent keys.
 */
public final class JournalKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JournalKeeper.class);
    private static final long PERIOD_MS = 500;
    private static final long SILENT = SECONDS.toNanos(3);

    /** A sweep with no reason, for the entries of a proxy that could not publish. One proxy makes it for all. */
    private static final Duration ROUTINE = Duration.ofMinutes(1);

    /** A main part whose connection was lost may be run later still, by a node that had frozen. */
    private static final long LEFT_WATCHED = MINUTES.toNanos(10);

    private static final long RECORD_KEPT_MS = DAYS.toMillis(1);

    private record Seen(long atMs, long since) {}

    private final JournalWriter writer;
    private final JournalNodes nodes;
    private final WriterRecords records;
    private final Recovery recovery;
    private final BooleanSupplier needed;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2, JournalKeeper::daemon);
    private final Map<String, Seen> seen = new HashMap<>();
    private long routineAt = System.nanoTime();

    @SuppressWarnings("FutureReturnValueIgnored") // Each round logs its own failure.
    public JournalKeeper(JournalWriter writer, Backend control, Admission jobs) {
        this.writer = writer;
        this.nodes = new ControlNodes(control, () -> jobs.naming().usesTarget());
        this.records = new WriterRecords(nodes);
        this.recovery = new Recovery(nodes);
        this.needed = () -> jobs.naming().hasIndependent() || writer.hasWritten();
        round(this::publish);
        threads.scheduleWithFixedDelay(() -> round(this::publish), PERIOD_MS, PERIOD_MS, MILLISECONDS);
        threads.scheduleWithFixedDelay(() -> round(this::finishEntries), PERIOD_MS, PERIOD_MS, MILLISECONDS);
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "retag-proxy-journal");
        thread.setDaemon(true);
        return thread;
    }

    private void round(Runnable work) {
        try {
            if (needed.getAsBoolean()) {
                work.run();
            }
        } catch (RuntimeException e) {
            Futures.logBug(e);
        }
    }

    /** Markers go once the record calls their entry closed. An entry that a failover brings back then lands no more.
     * Markers that stay go with a later sweep. */
    private synchronized WriterRecord publish() {
        List<JournalWriter.Closed> closed = writer.takeClosed();
        WriterRecord record = writer.record();
        List<String> errors = records.publish(writer.name(), record);
        boolean denied = errors.stream().anyMatch(error -> error.matches("(?is).*(NOPERM|can't (access|run)).*"));
        if (denied && !writer.isDenied()) {
            LOG.warn(
                    "Operations across tags are refused, because the proxy's user may not write the journal. Give it the rights in docs/access.md");
        }
        writer.setDenied(denied);
        if (errors.size() <= WriterRecords.SPARE_COPIES) {
            Map<Integer, List<String>> markers = new HashMap<>();
            closed.forEach(entry -> entry.places()
                    .forEach(place -> markers.computeIfAbsent(place, any -> new ArrayList<>())
                            .add(entry.id())));
            recovery.deleteMarkers(markers);
        }
        return record;
    }

    private void finishEntries() {
        long now = System.nanoTime();
        WriterRecords.View view = records.read();
        view.newest()
                .forEach((name, record) -> seen.compute(
                        name,
                        (any, last) ->
                                last != null && last.atMs() == record.atMs() ? last : new Seen(record.atMs(), now)));
        seen.keySet().retainAll(view.newest().keySet());
        Map<Long, JournalWriter.Open> left = writer.left();
        Predicate<String> silent = name -> !name.equals(writer.name())
                && (!seen.containsKey(name)
                        || now - requireNonNull(seen.get(name)).since() > SILENT);
        Predicate<Header> orphaned = header -> header.writer().equals(writer.name())
                ? !writer.isSeeingTo(header.number())
                : seen.containsKey(header.writer())
                        ? silent.test(header.writer())
                        : System.currentTimeMillis() - header.writtenAtMs() > ROUTINE.toMillis();
        Set<Integer> places = new HashSet<>(writer.takeSuspects());
        left.values().forEach(entry -> places.add(entry.place()));
        for (int place : places) {
            Recovery.Sweep slot = recovery.finish(place, orphaned);
            left.forEach((number, entry) -> {
                if (entry.place() == place && slot.complete()) {
                    boolean found =
                            slot.open().stream().anyMatch(header -> header.id().equals(writer.name() + "-" + number));
                    writer.onLookedFor(number, found, now - entry.leftAt() > LEFT_WATCHED);
                }
            });
        }
        List<String> dead = view.newest().keySet().stream()
                .filter(silent)
                .filter(name -> !view.swept().contains(name))
                .toList();
        boolean routine = now - routineAt > ROUTINE.toNanos();
        routineAt = routine ? now : routineAt;
        if ((!dead.isEmpty() && takeTurn("recovery", Duration.ofSeconds(2)))
                || (routine && takeTurn("routine", ROUTINE))) {
            sweep(view, dead, orphaned, routine);
        }
    }

    private void sweep(WriterRecords.View view, List<String> dead, Predicate<Header> orphaned, boolean routine) {
        Recovery.Sweep sweep = recovery.sweep(orphaned);
        if (!sweep.complete()) {
            return;
        }
        Set<String> stillOpen = sweep.open().stream().map(Header::writer).collect(Collectors.toSet());
        view.newest().forEach((name, record) -> {
            if (dead.contains(name) && !stillOpen.contains(name)) {
                records.markSwept(name, record);
            } else if (view.swept().contains(name)
                    && !stillOpen.contains(name)
                    && System.currentTimeMillis() - record.atMs() > RECORD_KEPT_MS) {
                records.remove(name);
            }
        });
        if (routine) {
            recovery.deleteOldMarkers(sweep);
        }
    }

    /** Only saves work, so where the turn cannot be asked for, every proxy takes it. */
    private boolean takeTurn(String kind, Duration length) {
        String key = "retag:{retag:journal}:" + kind;
        return !nodes.one(
                        JournalKeys.slotOf(key),
                        List.of("SET", key, writer.name(), "NX", "PX", Long.toString(length.toMillis())))
                .isNil();
    }

    /** With nothing open, it spares the other proxies a sweep. */
    @Override
    public void close() {
        threads.shutdownNow();
        round(() -> {
            WriterRecord last = publish();
            if (last.open().isEmpty()) {
                records.markSwept(writer.name(), last);
            }
        });
    }
}
