package dev.retag.engine.bigkey.monitor;

import dev.retag.client.names.Key;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.MonitorLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The writes to one key, in the order that its server ran them. A PING with the log's marker shows in MONITOR among
 * them, which tells what came before a read and what after.
 */
public final class WriteLog implements AutoCloseable {
    private static final long MAX_BYTES = 16 << 20;
    private static final long POLL_MS = 20;

    /** Commands that only change the TTL. They are ignored, because the deadline is read again at the switch. */
    private static final Set<String> SET_THE_DEADLINE =
            Set.of("EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT", "PERSIST", "GETEX");

    private record Queued(MonitorLine line, int bytes) {}

    private final NodeMonitor monitor;
    private final Key key;
    private final Key marker = Key.of("retag:" + UUID.randomUUID());
    private final BlockingQueue<Queued> lines = new LinkedBlockingQueue<>();
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean overflowed;
    private boolean sawDeadline;

    WriteLog(NodeMonitor monitor, Key key) {
        this.monitor = monitor;
        this.key = key;
    }

    Key key() {
        return key;
    }

    public Key marker() {
        return marker;
    }

    /** Called on the connection's thread. */
    void offer(MonitorLine line, int length) {
        if (overflowed || bytes.addAndGet(length) > MAX_BYTES) {
            overflowed = true;
            lines.clear();
        } else {
            lines.add(new Queued(line, length));
        }
    }

    /** Hands over the writes that MONITOR has shown so far. No marker PING may be outstanding. */
    public void drain(Consumer<MonitoredWrite> each) {
        for (int left = lines.size(); left > 0; left--) {
            deliver(next(), each);
        }
        confirm();
    }

    /** Hands over every write that the server has run so far. */
    public void barrier(Consumer<MonitoredWrite> each) {
        monitor.node().call(Command.of("PING", marker.bytes()));
        drainToMarker(each);
    }

    /** Hands over the writes before the marker that the caller has just sent. */
    public void drainToMarker(Consumer<MonitoredWrite> each) {
        for (MonitorLine line = next(); !line.command().equals("PING"); line = next()) {
            deliver(line, each);
        }
        confirm();
    }

    /** Whether the key or its deadline was written since the last marker. */
    public boolean wasWritten() {
        List<MonitoredWrite> writes = new ArrayList<>();
        sawDeadline = false;
        barrier(writes::add);
        return sawDeadline || !writes.isEmpty();
    }

    private void deliver(MonitorLine line, Consumer<MonitoredWrite> each) {
        MonitoredWrite write = new MonitoredWrite(line, key);
        if (SET_THE_DEADLINE.contains(write.name())) {
            sawDeadline = true;
        } else if (monitor.commands().changesKey(write)) {
            each.accept(write);
        }
    }

    private MonitorLine next() {
        try {
            for (long waited = 0; waited < monitor.timeout().toMillis(); waited += POLL_MS) {
                confirm();
                Queued next = lines.poll(POLL_MS, TimeUnit.MILLISECONDS);
                if (next != null) {
                    bytes.addAndGet(-next.bytes());
                    return next.line();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw ShadowLost.because("MONITOR fell silent");
    }

    private void confirm() {
        if (overflowed) {
            throw ShadowLost.because("it changes faster than it can be followed");
        }
        monitor.confirm();
    }

    @Override
    public void close() {
        monitor.forget(this);
    }
}
