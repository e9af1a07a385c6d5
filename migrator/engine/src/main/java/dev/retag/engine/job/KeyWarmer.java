package dev.retag.engine.job;

import dev.retag.engine.Workers;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.SwitchMarks;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a job's own keys from being evicted while a command has its lock. retag's connections leave the LRU and LFU ranks
 * alone, so without TOUCH its state and receipts would look like the idlest keys of a full node.
 */
public final class KeyWarmer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KeyWarmer.class);
    private static final int RECEIPTS_EVERY_SECONDS = 5;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final JobControl control;
    private final KeyStores stores;
    private final SwitchMarks marks;
    private final MemoryGuard guard;
    private int turn;
    private volatile boolean closed;

    public KeyWarmer(JobControl control, KeyStores stores, SwitchMarks marks, MemoryGuard guard) {
        this.control = control;
        this.stores = stores;
        this.marks = marks;
        this.guard = guard;
        Workers.daemon("retag-warmer", this::warmEverySecond).start();
    }

    private void warmEverySecond() {
        for (LockSupport.parkNanos(SECOND); !closed; LockSupport.parkNanos(SECOND)) {
            warm();
        }
    }

    private void warm() {
        JobState state = control.known();
        try {
            if (control.isLocked() && evictsAnyKey(stores.oldNames())) {
                control.store().touch();
                control.store().touchElsewhere(marks);
            }
            if (control.isLocked()
                    && evictsAnyKey(stores.newNames())
                    && !state.isFresh()
                    && turn++ % RECEIPTS_EVERY_SECONDS == 0) {
                stores.receipts().touch(state.started().minus(state.cleaned()));
            }
        } catch (RuntimeException e) {
            LOG.debug("The job's keys were not touched: {}", e.getMessage());
        }
    }

    private boolean evictsAnyKey(Namespace side) {
        return guard.evictionPolicy(side.cluster()).startsWith("allkeys");
    }

    @Override
    public void close() {
        closed = true;
    }
}
