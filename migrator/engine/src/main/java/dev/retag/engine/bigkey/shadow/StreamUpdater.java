package dev.retag.engine.bigkey.shadow;

import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.format.StreamDigest;
import dev.retag.engine.value.format.StreamId;
import dev.retag.engine.value.format.ValueType;
import dev.retag.engine.value.types.Chunks;
import dev.retag.engine.value.types.StreamOutline;
import dev.retag.engine.value.types.StreamWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows a stream without MONITOR. Unless it is {@linkplain StreamRewrites rewritten}, entries never change and ids
 * only grow. So once the new entries are copied the shadow holds all that the stream does, and equal lengths prove that
 * it holds no more.
 */
final class StreamUpdater implements Shadow.Updater {
    private static final int PAGES_A_TURN = 16;

    private final LiveKey live;
    private final ShadowKey copy;
    private final StreamWriter writer;
    private final StreamEntries entries;
    private final StreamHoles holes;
    private final StreamGroups groups;
    private @Nullable StreamOutline latest;
    private StreamOutline copied;

    StreamUpdater(LiveKey live, ShadowKey copy, Consumer<byte[]> seen) {
        this.live = live;
        this.copy = copy;
        this.entries = new StreamEntries(live.source(), copy, seen);
        this.holes = new StreamHoles(live, copy.source(), entries);
        this.groups = new StreamGroups(live.source(), copy);
        this.writer = new StreamWriter(copy.destination());
        writer.create();
        this.copied = StreamOutline.read(copy.source());
    }

    /**
     * What has left the stream is known before the pending entries are read, and leaves the shadow after they are
     * written. So a pending entry is last written while the shadow still has its entry, as XCLAIM needs.
     */
    @Override
    public Shadow.Lag turn() {
        StreamOutline before = outline();
        if (before == null) {
            return Shadow.Lag.NEAR;
        }
        holes.lookForRewrites(before);
        for (int page = 0; page < PAGES_A_TURN && !entries.isUpTo(before.last()); page++) {
            live.spend(entries.append(before), before.length());
        }
        if (!entries.isUpTo(before.last()) || !trim(before) || !holes.find(before)) {
            return Shadow.Lag.FAR;
        }
        // An entry that was missed because it had just been trimmed must be trimmed here too, not deleted.
        StreamOutline after = outline();
        if (after != null && !trim(after)) {
            return Shadow.Lag.FAR;
        }
        if (after == null || !groups.copy(after, copied, entries.top())) {
            return Shadow.Lag.NEAR;
        }
        purge(after);
        copyCounters(before, after);
        groups.copyPositions(after, copied);
        copied = StreamOutline.read(copy.source());
        if (!before.isStill(after) || wasWritten()) {
            return Shadow.Lag.NEAR;
        }
        if (entries.count() != after.length() || !after.isCopiedBy(copied)) {
            throw ShadowLost.unexplained();
        }
        return Shadow.Lag.NONE;
    }

    /** Null if a group was destroyed during the read. */
    private @Nullable StreamOutline outline() {
        StreamOutline outline;
        try {
            outline = StreamOutline.read(live.source());
        } catch (Chunks.Changed e) {
            if (live.source().ask("TYPE").text().equals("stream")) {
                return null;
            }
            throw e;
        }
        if (latest != null && !latest.canGrowInto(outline)) {
            throw ShadowLost.unexplained();
        }
        Obstacles.in(outline).ifPresent(reason -> {
            throw ShadowLost.forGood(reason);
        });
        if (outline.counters() != null && copied.counters() == null) {
            throw ShadowLost.forGood("it goes to an older server, which cannot hold its counters");
        }
        latest = outline;
        return outline;
    }

    private boolean trim(StreamOutline outline) {
        for (int page = 0; page < PAGES_A_TURN; page++) {
            if (entries.trim(outline)) {
                return true;
            }
        }
        return false;
    }

    private void purge(StreamOutline outline) {
        boolean recordsNone = outline.countersOrAssumed().maxDeleted().equals(StreamId.ZERO);
        if (entries.hasHoles() && recordsNone && copied.counters() != null) {
            throw ShadowLost.forGood("its counters do not record the entries that were deleted from it");
        }
        entries.purge();
    }

    /**
     * Copies the counters by XSETID. It uses the earlier outline's last id, because entries are copied only that far.
     */
    private void copyCounters(StreamOutline before, StreamOutline after) {
        StreamOutline.Counters counters = before.countersOrAssumed();
        if (counters.maxDeleted().compareTo(before.last()) > 0) {
            throw ShadowLost.forGood("its last id was set below one that it had deleted");
        }
        long added = Math.max(counters.entriesAdded(), entries.count());
        writer.setLastId(
                before.last(),
                copied.counters() == null ? null : new StreamOutline.Counters(counters.maxDeleted(), added));
        StreamOutline.Idempotency settings = after.idempotency();
        if (settings != null && !settings.equals(copied.idempotency())) {
            writer.setIdempotency(settings);
        }
    }

    @Override
    public Fingerprint fingerprint() {
        Digest whole = entries.digest();
        StreamDigest digest = new StreamDigest(whole);
        copied.addTo(digest);
        groups.addTo(digest);
        return whole.finish(ValueType.STREAM);
    }

    @Override
    public boolean wasWritten() {
        StreamOutline known = latest;
        StreamOutline now = outline();
        return known == null || now == null || !known.isStill(now);
    }
}
