package dev.retag.engine.keyspace;

import dev.retag.engine.Progress;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.references.References;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The keys in the cluster that are small enough to be moved whole, by DUMP and a script. */
public abstract class SmallKeyStore implements KeyStore {
    private final StandbyWrites ordering;
    private final WholeReader reader;
    private final WholeWriter writer;
    private final WatchedDelete watchedDelete;

    /** @param references what to search the live values for, or null */
    protected SmallKeyStore(
            StandbyWrites ordering, MemoryGuard guard, Progress progress, @Nullable References references) {
        this.ordering = ordering;
        this.reader = new WholeReader(ordering.standby(), ordering.receipts(), guard, progress, references);
        this.watchedDelete =
                new WatchedDelete(ordering, new DeleteEvents(ordering.standby().cluster()));
        this.writer = new WholeWriter(ordering, guard);
    }

    @Override
    public Iterator<Batch> read(List<NamePair> pairs, Look look, Pacer pacer) {
        return reader.read(pairs, look, pacer)
                .<Batch>map(keys -> new SmallBatch(keys, pacer))
                .iterator();
    }

    private final class SmallBatch implements Batch {
        private final List<StoredKey> keys;
        private final Pacer pacer;

        SmallBatch(List<StoredKey> keys, Pacer pacer) {
            this.keys = keys;
            this.pacer = pacer;
        }

        @Override
        public List<StoredKey> keys() {
            return keys;
        }

        @Override
        public BitSet compareAndSet(List<Write> writes) {
            ordering.refuseToDeleteLastCopies(writes);
            return ordering.apply(writes, () -> writer.compareAndSet(writes));
        }

        @Override
        public List<NameReading> readBack(List<Write> writes) {
            return reader.readBack(writes, pacer);
        }

        @Override
        public void export(Write write, Consumer<Command> out) {
            Dump dump = write.key().standby().dump();
            if (!dump.isAbsent()) {
                out.accept(dump.writeTo(ordering.standby().name(write.pair())));
            }
        }
    }

    @Override
    public List<Receipt> receipts(List<NamePair> pairs) {
        return ordering.receipts().read(ordering.places(pairs));
    }

    @Override
    public void record(Map<NamePair, Receipt> receipts) {
        ordering.record(List.copyOf(receipts.keySet()), List.copyOf(receipts.values()));
    }

    @Override
    public List<NamePair> deleteUnchanged(
            List<NamePair> pairs, UnaryOperator<List<NamePair>> unchanged, OwnWrites own, LongConsumer deleted) {
        // A copy's receipt must go with it, and copies are spread too thinly over their slots to share a transaction.
        return ordering.standby().isNew() ? pairs : watchedDelete.delete(pairs, unchanged, own, deleted);
    }
}
