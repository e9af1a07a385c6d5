package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.monitor.WriteLog;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.types.NamedElement;
import dev.retag.engine.value.types.PageSize;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a set, a sorted set, a hash or a string: it scans the key once, and copies again each element that a command
 * names. What it copies is always what it reads, so a command that failed does no harm.
 *
 * <p>MONITOR names every element that is added or changed, but not every one that is removed. So once the named ones
 * are repaired the shadow holds all that the key does, and equal lengths prove that it holds no more.
 */
final class ElementUpdater implements Shadow.Updater {
    private static final int PAGES_A_TURN = 8;
    private static final int MAX_MARKS = 200_000;
    private static final long MAX_MARKED_BYTES = 16 << 20;

    /** A write between two reads can make a read-back or a search fail. This many failures in a row drop the shadow. */
    private static final int MAX_MISSES = 8;

    private final LiveKey live;
    private final WriteLog log;
    private final ShadowKey copy;
    private final Elements elements;
    private final PageSize size = PageSize.small();
    private final Set<Key> marks = new LinkedHashSet<>();
    private long markedBytes;
    private long length;

    private int badReadBacks;
    private int emptySearches;

    ElementUpdater(LiveKey live, ShadowKey copy, Elements elements) {
        this.live = live;
        this.log = live.log();
        this.copy = copy;
        this.elements = elements;
        this.length = live.source().ask(elements.lengthCommand()).number();
    }

    @Override
    public Shadow.Lag turn() {
        List<Key> scanned = elements.scan(live.source(), size.count());
        if (scanned != null) {
            copy(scanned);
            return Shadow.Lag.FAR;
        }
        log.barrier(this::mark);
        for (int page = 0; page < PAGES_A_TURN && !marks.isEmpty(); page++) {
            repair(takeMarks());
        }
        return marks.size() > size.count() ? Shadow.Lag.FAR : compare();
    }

    private void copy(List<Key> scanned) {
        // A listpack or an intset is returned whole, whatever the COUNT.
        for (int at = 0; at < scanned.size(); at += 2 * PageSize.MAX_ELEMENTS) {
            repair(scanned.subList(at, Math.min(scanned.size(), at + 2 * PageSize.MAX_ELEMENTS)));
        }
        log.drain(this::mark);
        for (int pages = 0; pages < PAGES_A_TURN && marks.size() >= size.count(); pages++) {
            repair(takeMarks());
        }
    }

    /** Compares the lengths, and then drains MONITOR. If that shows no write, the lengths are still current. */
    private Shadow.Lag compare() {
        List<Key> differing = differing(elements.spotChecks());
        long copyLength = copy.source().ask(elements.lengthCommand()).number();
        length = live.source().ask(elements.lengthCommand()).number();
        long shortfall = elements.shortfall(length, copyLength, this::mark);
        log.barrier(this::mark);
        if (length == 0 || shortfall > marks.size() || !marks.containsAll(differing)) {
            throw ShadowLost.unexplained();
        }
        if (-shortfall <= marks.size()) {
            emptySearches = 0;
            return marks.isEmpty() ? Shadow.Lag.NONE : Shadow.Lag.NEAR;
        }
        int before = marks.size();
        if (!elements.findRemoved(live.source(), copy.source(), this::mark)) {
            throw ShadowLost.unexplained();
        }
        emptySearches = marks.size() > before ? 0 : emptySearches + 1;
        if (emptySearches > MAX_MISSES) {
            throw ShadowLost.unexplained();
        }
        return -shortfall > PageSize.MAX_ELEMENTS ? Shadow.Lag.FAR : Shadow.Lag.NEAR;
    }

    private List<Key> differing(List<Key> names) {
        if (names.isEmpty()) {
            return List.of();
        }
        List<NamedElement> copied = elements.read(copy.source(), names);
        List<NamedElement> values = elements.read(live.source(), names);
        return IntStream.range(0, names.size())
                .filter(i -> !elements.same(values.get(i), copied.get(i)))
                .mapToObj(names::get)
                .toList();
    }

    private void repair(List<Key> names) {
        live.spend(names.size(), length);
        List<NamedElement> values = elements.read(live.source(), names);
        List<NamedElement> held = elements.read(copy.source(), names);
        count(-1, held);
        elements.write(copy.destination(), values, held);
        List<NamedElement> copied = elements.read(copy.source(), names);
        count(1, copied);
        long bytes = 0;
        boolean equal = true;
        for (int i = 0; i < names.size(); i++) {
            NamedElement value = values.get(i);
            bytes +=
                    names.get(i).length() + (value.isAbsent() ? 0 : value.held().length());
            if (!elements.same(value, copied.get(i))) {
                equal = false;
                mark(names.get(i));
            }
        }
        size.saw(names.size(), bytes);
        badReadBacks = equal ? 0 : badReadBacks + 1;
        if (badReadBacks > MAX_MISSES) {
            throw ShadowLost.because("its copy does not read back as it was written");
        }
    }

    private void count(int sign, List<NamedElement> members) {
        members.stream().filter(member -> !member.isAbsent()).forEach(member -> elements.count(sign, member));
    }

    private void mark(MonitoredWrite write) {
        elements.mark(write, this::mark);
    }

    private void mark(Key name) {
        markedBytes += marks.add(name) ? name.length() : 0;
        if (marks.size() > MAX_MARKS || markedBytes > MAX_MARKED_BYTES) {
            throw ShadowLost.because("it changes faster than it can be followed");
        }
    }

    private List<Key> takeMarks() {
        List<Key> taken = marks.stream().limit(size.count()).toList();
        for (Key name : taken) {
            marks.remove(name);
            markedBytes -= name.length();
        }
        return taken;
    }

    @Override
    public @Nullable Fingerprint fingerprint() {
        return elements.fingerprint();
    }

    @Override
    public boolean wasWritten() {
        return log.wasWritten();
    }

    @Override
    public boolean hadFieldDeadlines() {
        return elements.hadFieldDeadlines();
    }
}
