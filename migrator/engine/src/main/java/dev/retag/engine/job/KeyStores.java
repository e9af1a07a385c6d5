package dev.retag.engine.job;

import dev.retag.client.names.SlotSet;
import dev.retag.engine.Progress;
import dev.retag.engine.bigkey.ClusterKeyStore;
import dev.retag.engine.bigkey.StandbyUse;
import dev.retag.engine.keyspace.KeyRange;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.state.Field;
import dev.retag.engine.state.JobState;
import dev.retag.engine.state.JobStore;
import dev.retag.engine.state.ReceiptLayout;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.state.Stage;
import dev.retag.engine.state.SwitchMark;
import dev.retag.engine.state.SwitchMarks;
import dev.retag.engine.value.references.References;
import org.jspecify.annotations.Nullable;

/** Builds the key store for a direction, with the job's receipts. */
public final class KeyStores {
    private final Namespace oldNames;
    private final JobControl control;
    private final SwitchMarks marks;
    private final MemoryGuard guard;
    private final Progress progress;

    public KeyStores(Namespace oldNames, JobControl control, SwitchMarks marks, MemoryGuard guard, Progress progress) {
        this.oldNames = oldNames;
        this.control = control;
        this.marks = marks;
        this.guard = guard;
        this.progress = progress;
    }

    public Namespace oldNames() {
        return oldNames;
    }

    public SwitchMarks marks() {
        return marks;
    }

    public Namespace newNames() {
        return oldNames.other();
    }

    /** The keys that move to these slots, with the side that is live. */
    public KeyRange range(Namespace live, SlotSet slots) {
        JobState state = control.known();
        // A shard has its part of the wave.
        long keys = state.number(Field.KEYS, 0)
                * Math.min(slots.size(), state.wave().size())
                / Math.max(1, state.wave().size());
        return new KeyRange(live, slots, keys);
    }

    public ClusterKeyStore writing(
            Namespace standby, SwitchMark mark, @Nullable References references, StandbyUse use) {
        StandbyWrites writes = new StandbyWrites(standby, receipts(), control::held, marks, mark);
        return new ClusterKeyStore(writes, guard, progress, references, use);
    }

    public ClusterKeyStore writing(Namespace standby) {
        return writing(standby, SwitchMark.of(control.known()), null, StandbyUse.IDLE);
    }

    /** A layout that was evicted is worked out from the receipts, and stored again. */
    public Receipts receipts() {
        JobStore store = control.store();
        Cluster target = newNames().cluster();
        ReceiptLayout layout = ReceiptLayout.read(store);
        if (layout == null) {
            layout = control.known().stage() == Stage.NEW
                    ? ReceiptLayout.SMALLEST
                    : ReceiptLayout.ofExisting(target, store.job());
            if (control.isLocked()) {
                layout.store(store, control.held());
            }
        }
        return new Receipts(target, store.job(), layout);
    }
}
