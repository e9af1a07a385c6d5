package dev.retag.engine.bigkey;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.Namespace;
import dev.retag.engine.keyspace.SilentTypes;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.value.references.References;
import dev.retag.engine.value.types.Chunks;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a big key's two names in chunks, and leaves its standby name WATCHed for a write. */
record ChunkedReader(
        Namespace standby,
        Receipts receipts,
        MemoryGuard guard,
        Progress progress,
        @Nullable References references) {

    /** @param standby the connection that WATCHes the standby name, which the caller must close */
    record Watched(StoredKey key, ChunkedKey standby) {}

    /** @param sized the key as it was when it turned out to be big */
    Watched read(StoredKey sized, Look look, Pacer pacer) {
        NamePair pair = sized.pair();
        Namespace live = standby.other();
        References.First search = references == null ? null : references.first(pair.oldName());
        Contents first =
                look == Look.STANDBY ? null : snapshot(live, pair, pacer, search == null ? element -> {} : search);
        Contents second;
        try (ChunkedKey reader = watch(standby, pair, pacer)) {
            second = readUnconfirmed(reader);
            // Begun before the reader's watch ends, so that no write falls between the two.
            ChunkedKey writer = watch(standby, pair, pacer);
            try {
                second = confirmed(reader, second);
                Receipt receipt =
                        receipts.read(receipts.places(List.of(pair.newName()))).get(0);
                NameReading liveReading = look == Look.STANDBY
                        ? NameReading.ASSUMED_ABSENT
                        : reading(live, sized, sized.live(), first, receipt);
                NameReading standbyReading = reading(standby, sized, sized.standby(), second, receipt);
                Namespace judged = look == Look.STANDBY ? standby : live;
                boolean silent = SilentTypes.include(judged.cluster()
                        .call(Command.of("TYPE", judged.name(pair)))
                        .text());
                Key reference = search == null ? null : search.name();
                return new Watched(
                        new StoredKey(pair, liveReading, standbyReading, receipt, reference, silent, -1), writer);
            } catch (RuntimeException e) {
                writer.close();
                throw e;
            }
        }
    }

    NameReading readBack(KeyStore.Write write, Pacer pacer) {
        Contents held = snapshot(standby, write.pair(), pacer, element -> {});
        return reading(standby, write.key(), write.wanted(), held, Receipt.NONE);
    }

    /** The contents of a name, or null if it was written while it was read. */
    private @Nullable Contents snapshot(Namespace side, NamePair pair, Pacer pacer, Consumer<byte[]> elements) {
        try (ChunkedKey key = watch(side, pair, pacer)) {
            return confirmed(key, key.read(elements));
        } catch (Chunks.Changed e) {
            return null;
        }
    }

    private ChunkedKey watch(Namespace side, NamePair pair, Pacer pacer) {
        return new ChunkedKey(side.cluster(), side.name(pair), pacer, progress);
    }

    private static @Nullable Contents readUnconfirmed(ChunkedKey key) {
        try {
            return key.read(element -> {});
        } catch (Chunks.Changed e) {
            return null;
        }
    }

    private static @Nullable Contents confirmed(ChunkedKey key, @Nullable Contents read) {
        try {
            if (read != null) {
                key.confirm(read);
            }
            return read;
        } catch (Chunks.Changed e) {
            return null;
        }
    }

    private NameReading reading(
            Namespace side, StoredKey sized, NameReading before, @Nullable Contents contents, Receipt receipt) {
        NameReading.State state = contents == null
                ? NameReading.State.UNSTEADY
                : contents.isAbsent()
                        ? NameReading.absence(guard, side, sized.pair(), receipt)
                        : NameReading.State.READ;
        return new NameReading(
                state, before.dump(), contents == null ? Contents.ABSENT : contents, side.now(sized.pair()));
    }
}
