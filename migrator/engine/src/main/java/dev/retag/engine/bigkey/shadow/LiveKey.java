package dev.retag.engine.bigkey.shadow;

import dev.retag.client.names.Key;
import dev.retag.engine.bigkey.monitor.ShadowLost;
import dev.retag.engine.bigkey.monitor.WriteLog;
import dev.retag.engine.redis.feed.CallCounts;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.value.types.Source;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The key that a shadow follows: its reads, and its writes as MONITOR shows them. */
public final class LiveKey implements AutoCloseable {
    /** A shadow that has not caught up after reading the key this many times, plus an allowance, is dropped. */
    private static final int MAX_READINGS = 5;

    private static final int SPARE_ELEMENTS = 200_000;

    private final Source source;
    private final Supplier<WriteLog> watch;
    private final Supplier<CallCounts.Snapshot> calls;
    private @Nullable WriteLog log;
    private long read;
    private long allowed = -1;

    /** @param db the node that serves the key */
    public LiveKey(Commands db, Key key, Supplier<WriteLog> watch, Supplier<CallCounts.Snapshot> calls) {
        this.calls = calls;
        this.source = new Source(db, key);
        this.watch = watch;
    }

    Source source() {
        return source;
    }

    /** MONITOR is turned on by the first call. */
    WriteLog log() {
        if (log == null) {
            log = watch.get();
        }
        return log;
    }

    /** The INFO commandstats of the key's node. */
    CallCounts.Snapshot calls() {
        return calls.get();
    }

    boolean isMonitored() {
        return log != null;
    }

    /**
     * Counts elements that were read while far behind, and gives up if the shadow is not catching up with the writes.
     */
    void spend(long elements, long length) {
        if (allowed < 0) {
            allowed = MAX_READINGS * length + SPARE_ELEMENTS;
        }
        read += elements;
        if (read > allowed) {
            throw ShadowLost.forGood("it changes faster than it can be followed");
        }
    }

    void caughtUp() {
        read = 0;
        allowed = -1;
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
        }
    }
}
