package dev.retag.engine.bigkey.shadow;

import dev.retag.engine.bigkey.monitor.MonitoredWrite;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.value.types.StreamOutline;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Rules out that an entry which was copied now holds something else. That takes a new stream under the same name, or an
 * XSETID that lets an id be used again, and neither need leave a trace in the stream. So this counts the commands that
 * it would take: for the whole node from {@link CallCounts}, or for this key while MONITOR is on.
 */
final class StreamRewrites {
    static final String UNPROVEN =
            "its node's INFO commandstats is hidden, or counts commands that could have replaced it, such as RENAME";

    static final Set<String> REPLACERS =
            Set.of("RENAME", "RENAMENX", "RESTORE", "RESTORE-ASKING", "COPY", "MOVE", "SWAPDB");

    /** The relevant commands that ran between two checks. */
    private record Calls(long adds, boolean setId, boolean replacer) {}

    private final LiveKey live;
    private CallCounts.Snapshot counts;
    private Calls previous = new Calls(0, false, false);

    StreamRewrites(LiveKey live) {
        this.live = live;
        this.counts = live.calls();
    }

    /**
     * How many of the stream's last entries may have been written anew since the last look.
     *
     * @param outline read just now
     * @param writes is shown the writes, while MONITOR is on
     */
    long entriesInDoubt(StreamOutline outline, Consumer<MonitoredWrite> writes) {
        Calls calls = live.isMonitored() ? monitored(writes) : counted();
        // A rewrite can fall between the last XINFO and the last check, so the previous interval counts too.
        long adds = Math.min(calls.adds, outline.length()) + Math.min(previous.adds, outline.length());
        boolean setId = calls.setId || previous.setId;
        previous = calls;
        // A stream that was deleted, expired or evicted has had an XADD for each entry that it holds.
        return calls.replacer || adds >= outline.length() ? outline.length() : setId ? adds : 0;
    }

    private Calls counted() {
        CallCounts.Snapshot before = counts;
        counts = live.calls();
        return new Calls(
                counts.since(before, "XADD"::equals),
                counts.since(before, "XSETID"::equals) > 0,
                counts.since(before, REPLACERS::contains) > 0);
    }

    private Calls monitored(Consumer<MonitoredWrite> writes) {
        Map<String, Long> seen = new HashMap<>();
        live.log().barrier(write -> {
            if (!write.name().startsWith("X")) {
                throw write.notUnderstood();
            }
            seen.merge(write.name(), 1L, Long::sum);
            writes.accept(write);
        });
        return new Calls(seen.getOrDefault("XADD", 0L), seen.containsKey("XSETID"), false);
    }
}
