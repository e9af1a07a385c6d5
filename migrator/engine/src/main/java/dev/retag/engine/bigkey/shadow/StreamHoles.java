package dev.retag.engine.bigkey.shadow;

import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.types.Source;
import dev.retag.engine.value.types.StreamEntry;
import dev.retag.engine.value.types.StreamOutline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entries that were deleted from the middle of a stream. Consumers mostly delete near an end or near where
 * they read, so it looks there first. Past that it sweeps the whole stream, and turns MONITOR on, if it may, so that
 * later deletions are named. A sweep is also the answer when the stream may have been rewritten.
 */
final class StreamHoles {
    private static final int FIRST_PAGE = 16;
    private static final int NEAR_ROUNDS = 4;
    private static final int MAX_GROUPS = 4;
    private static final int PAGES_A_TURN = 10;
    private static final int MAX_SPOILT_SWEEPS = 3;
    private static final int MAX_NAMED = 200_000;
    private static final Set<String> DELETES = Set.of("XDEL", "XDELEX", "XACKDEL");

    private final LiveKey live;
    private final Source copy;
    private final StreamEntries entries;
    private final NavigableSet<StreamId> named = new TreeSet<>();
    private final StreamRewrites rewrites;
    private boolean monitorDenied;
    private int doubts;
    private int spoiltSweeps;

    /** Whether the sweep has to compare every entry, and not only find those that are missing. */
    private boolean thorough;

    /** Whether the sweep that compares every entry has begun. */
    private boolean sweeping;

    /** How far a sweep that is under way has come. */
    private @Nullable StreamId swept;

    StreamHoles(LiveKey live, Source copy, StreamEntries entries) {
        this.live = live;
        this.copy = copy;
        this.entries = entries;
        this.rewrites = new StreamRewrites(live);
    }

    /** Compares again the entries that may have been rewritten, or has {@link #find} do so. It comes first in a turn. */
    void lookForRewrites(StreamOutline outline) {
        long inDoubt = rewrites.entriesInDoubt(outline, this::note);
        if (inDoubt == 0 || entries.count() == 0) {
            return;
        }
        if (inDoubt <= entries.pageSize()) {
            entries.requireSameLast((int) inDoubt);
            return;
        }
        if (thorough && sweeping && ++spoiltSweeps > MAX_SPOILT_SWEEPS) {
            throw ShadowLost.forGood(StreamRewrites.UNPROVEN + ", and "
                    + (monitorDenied ? "MONITOR is not allowed" : "it cannot be compared between two such commands"));
        }
        if (++doubts > 1) {
            turnMonitorOn();
        }
        sweepAll();
    }

    private void sweepAll() {
        thorough = true;
        sweeping = false;
        swept = entries.floor();
    }

    /**
     * Searches for deleted entries, and returns whether all are found. The shadow must span the outline's first to last
     * id.
     */
    boolean find(StreamOutline outline) {
        if (!checkNamed()) {
            return false;
        }
        if (swept == null && entries.count() > outline.length()) {
            lookNear(outline);
            if (entries.count() > outline.length()) {
                turnMonitorOn();
                swept = entries.floor();
            }
        }
        for (int page = 0; page < PAGES_A_TURN && swept != null; page++) {
            live.spend(entries.pageSize(), outline.length());
            swept = up(swept, entries.pageSize());
            sweeping = true;
        }
        // A later XDEL can make the counts agree while an earlier one is still unfound, so the stream must also be
        // unchanged.
        if (swept != null && !thorough && entries.count() == outline.length() && isAtRest(outline)) {
            swept = null;
        }
        if (swept == null) {
            thorough = false;
            spoiltSweeps = 0;
        }
        return swept == null;
    }

    private boolean isAtRest(StreamOutline outline) {
        return outline.isStill(StreamOutline.read(live.source()));
    }

    private boolean checkNamed() {
        NavigableSet<StreamId> copied = named.headSet(entries.top(), true);
        for (int page = 0; page < PAGES_A_TURN && !copied.isEmpty(); page++) {
            List<StreamId> ids = copied.stream().limit(entries.pageSize()).toList();
            entries.compareEach(ids);
            ids.forEach(named::remove);
        }
        return copied.isEmpty();
    }

    private void note(MonitoredWrite write) {
        if (named.size() > MAX_NAMED) {
            throw ShadowLost.because("it changes faster than it can be followed");
        }
        for (int i = 2; DELETES.contains(write.name()) && i < write.size(); i++) {
            String word = write.word(i);
            try {
                named.add(StreamId.parse(word.contains("-") ? word : word + "-0"));
            } catch (NumberFormatException e) {
                // The word is an option or a group's name, not an entry id.
            }
        }
    }

    private void turnMonitorOn() {
        if (!monitorDenied && !live.isMonitored()) {
            try {
                var unused = live.log();
                // Neither MONITOR nor INFO commandstats covers the time since the last check.
                sweepAll();
            } catch (ShadowLost e) {
                monitorDenied = true;
            }
        }
    }

    private void lookNear(StreamOutline outline) {
        Set<StreamId> places =
                new LinkedHashSet<>(List.of(outline.countersOrAssumed().maxDeleted(), entries.top()));
        outline.groups().stream().limit(MAX_GROUPS).forEach(group -> places.add(group.lastDelivered()));
        List<StreamId> downwards = new ArrayList<>(places);
        StreamId upwards = entries.floor();
        for (int round = 0; round < NEAR_ROUNDS && entries.count() > outline.length(); round++) {
            int count = Math.min(entries.pageSize(), FIRST_PAGE << (2 * round));
            upwards = upwards == null ? null : up(upwards, count);
            for (int i = 0; i < downwards.size() && entries.count() > outline.length(); i++) {
                downwards.set(i, down(downwards.get(i), count));
            }
        }
    }

    /** Compares the entries after this id, and returns the last of them, or null at the end. */
    private @Nullable StreamId up(StreamId after, int count) {
        List<StreamEntry> page = after.isLast() ? List.of() : StreamEntry.range(copy, after.next(), "+", count);
        entries.compare(page);
        return page.size() < count ? null : page.get(count - 1).id();
    }

    /** Compares the entries from this id downwards, and returns the lowest of them. */
    private StreamId down(StreamId from, int count) {
        List<StreamEntry> page = StreamEntry.parse(
                copy.ask("XREVRANGE", from, "-", "COUNT", count).items());
        Collections.reverse(page);
        entries.compare(page);
        return page.isEmpty() ? from : page.get(0).id();
    }
}
