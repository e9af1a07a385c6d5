package dev.retag.engine.bigkey;

import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.SmallKeyStore;
import dev.retag.engine.keyspace.StandbyWrites;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.value.references.References;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys in the cluster, of any size. A big one is WATCHed and moved in chunks. */
public final class ClusterKeyStore extends SmallKeyStore {
    private final ChunkedReader reader;
    private final ChunkedWriter writer;
    private final ShadowCopies shadows;

    /**
     * @param references what to search the live values for, or null
     */
    public ClusterKeyStore(
            StandbyWrites ordering,
            MemoryGuard guard,
            Progress progress,
            @Nullable References references,
            StandbyUse use) {
        super(ordering, guard, progress, references);
        this.reader = new ChunkedReader(ordering.standby(), ordering.receipts(), guard, progress, references);
        this.writer = new ChunkedWriter(ordering, guard, progress, use);
        this.shadows = new ShadowCopies(ordering, guard, progress, references);
    }

    /** The shadows, for big keys that keep being written. */
    public ShadowCopies shadows() {
        return shadows;
    }

    @Override
    public Batch readBig(StoredKey skipped, Look look, Pacer pacer) {
        ChunkedReader.Watched read = reader.read(skipped, look, pacer);
        return new Batch() {
            @Override
            public List<StoredKey> keys() {
                return List.of(read.key());
            }

            @Override
            public BitSet compareAndSet(List<Write> writes) {
                BitSet failed = new BitSet();
                failed.set(0, !writer.compareAndSet(writes.get(0), read.standby(), pacer));
                return failed;
            }

            @Override
            public List<NameReading> readBack(List<Write> writes) {
                return writes.stream()
                        .map(write -> reader.readBack(write, pacer))
                        .toList();
            }

            @Override
            public void export(Write write, Consumer<Command> out) {
                read.standby().export(out);
            }

            @Override
            public void close() {
                read.standby().close();
            }
        };
    }
}
