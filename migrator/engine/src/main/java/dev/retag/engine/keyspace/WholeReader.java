package dev.retag.engine.keyspace;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.MemoryGuard;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.state.Receipts;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.references.References;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads small keys: first their sizes, which keeps DUMP away from a big one, then as many as fit the pace's bytes. */
record WholeReader(
        Namespace standby,
        Receipts receipts,
        MemoryGuard guard,
        Progress progress,
        @Nullable References references) {

    private static final long[] NO_TIMES = {};

    private record Part(int from, int to) {
        long[] of(long[] sizes) {
            return Arrays.copyOfRange(sizes, from, to);
        }
    }

    /** The sizes are read at once, and each part when the stream gets to it. */
    Stream<List<StoredKey>> read(List<NamePair> pairs, Look look, Pacer pacer) {
        Namespace live = standby.other();
        long[] liveSizes = sizes(live, pairs, look != Look.STANDBY);
        long[] standbySizes = sizes(standby, pairs, look != Look.LIVE);
        IntUnaryOperator endOfPart = from -> {
            int to = from;
            for (long room = pacer.batchBytes(); to < pairs.size(); to++) {
                room -= small(liveSizes[to]) + small(standbySizes[to]);
                if (room < 0 && to > from) {
                    break;
                }
            }
            return to;
        };
        return Stream.iterate(
                        new Part(0, endOfPart.applyAsInt(0)),
                        part -> part.from < pairs.size(),
                        part -> new Part(part.to, endOfPart.applyAsInt(part.to)))
                .map(part -> read(
                        pairs.subList(part.from, part.to), look, part.of(liveSizes), part.of(standbySizes), pacer));
    }

    private List<StoredKey> read(List<NamePair> pairs, Look look, long[] liveSizes, long[] standbySizes, Pacer pacer) {
        Namespace live = standby.other();
        List<Key> liveNames = live.names(pairs);
        EvictionRank ranking = look == Look.STANDBY ? EvictionRank.NONE : EvictionRank.of(guard, standby.cluster());
        long[] ranks = ranking.read(live.cluster(), liveNames);
        // SET cannot give a key a rank, and RESTORE can.
        List<Dump> lives = ranking == EvictionRank.NONE
                ? Dump.read(live.cluster(), liveNames, liveSizes)
                : Dump.readSerialized(live.cluster(), liveNames, liveSizes);
        List<Dump> standbys = Dump.read(standby.cluster(), standby.names(pairs), standbySizes);
        List<Receipt> stored = look == Look.LIVE
                ? Collections.nCopies(pairs.size(), Receipt.NONE)
                : receipts.read(receipts.places(NamePair.newNames(pairs)));
        long[] liveTimes = look == Look.STANDBY ? NO_TIMES : live.now(pairs);
        long[] standbyTimes = look == Look.LIVE ? NO_TIMES : standby.now(pairs);
        List<StoredKey> keys = new ArrayList<>(pairs.size());
        for (int i = 0; i < pairs.size(); i++) {
            NamePair pair = pairs.get(i);
            Receipt receipt = stored.get(i);
            References.First search = references == null ? null : references.first(pair.oldName());
            NameReading first = look == Look.STANDBY
                    ? NameReading.ASSUMED_ABSENT
                    : decode(live, pair, lives.get(i), liveTimes[i], receipt, NameReading.ASSUMED_ABSENT, search);
            NameReading second = look == Look.LIVE
                    ? NameReading.ASSUMED_ABSENT
                    : decode(standby, pair, standbys.get(i), standbyTimes[i], receipt, first, null);
            boolean silent = SilentTypes.include(look == Look.STANDBY ? second : first);
            keys.add(new StoredKey(
                    pair, first, second, receipt, search == null ? null : search.name(), silent, ranks[i]));
        }
        spent(pairs.size(), bytes(lives) + bytes(standbys), pacer);
        return keys;
    }

    /** Reads copies back without MEMORY USAGE or TYPE, since each has its original's size and type. */
    List<NameReading> readBack(List<KeyStore.Write> writes, Pacer pacer) {
        List<NamePair> pairs = KeyStore.Write.pairs(writes);
        List<Key> names = standby.names(pairs);
        List<Dump> originals = new ArrayList<>(writes.size());
        List<Key> deleted = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            originals.add(writes.get(i).wanted().dump());
            if (writes.get(i).deletes()) {
                deleted.add(names.get(i));
            }
        }
        List<Dump> copies = Dump.readBack(standby.cluster(), names, originals);
        long[] sizesOfDeleted = KeyStats.sizes(standby.cluster(), deleted);
        long[] times = standby.now(pairs);
        List<NameReading> found = new ArrayList<>(writes.size());
        for (int i = 0, next = 0; i < writes.size(); i++) {
            KeyStore.Write write = writes.get(i);
            boolean unexpected =
                    write.deletes() ? sizesOfDeleted[next++] > 0 : copies.get(i).isBig();
            found.add(
                    unexpected
                            ? NameReading.UNKNOWN
                            : decode(
                                    standby,
                                    write.pair(),
                                    copies.get(i),
                                    times[i],
                                    Receipt.NONE,
                                    write.wanted(),
                                    null));
        }
        spent(0, bytes(copies), pacer);
        return found;
    }

    /** A faithful copy mostly has the very bytes of its {@code original}, which need no second decoding. */
    private NameReading decode(
            Namespace side,
            NamePair pair,
            Dump dump,
            long now,
            Receipt receipt,
            NameReading original,
            @Nullable Consumer<byte[]> elements) {
        if (dump.isBig()) {
            return new NameReading(NameReading.State.SKIPPED, dump, Contents.ABSENT, 0);
        }
        if (dump.isAbsent()) {
            return new NameReading(NameReading.absence(guard, side, pair, receipt), dump, Contents.ABSENT, now);
        }
        Fingerprint value =
                original.hasPayloadOf(dump) ? original.contents().value() : Fingerprint.of(dump, now, elements);
        return new NameReading(NameReading.State.READ, dump, new Contents(value, dump.deadline()), now);
    }

    private static long[] sizes(Namespace side, List<NamePair> pairs, boolean wanted) {
        return wanted ? KeyStats.sizes(side.cluster(), side.names(pairs)) : new long[pairs.size()];
    }

    private static long small(long size) {
        return size > Dump.BIG ? 0 : size;
    }

    private void spent(int keys, long bytes, Pacer pacer) {
        progress.read(keys, bytes);
        pacer.spent(bytes);
    }

    private static long bytes(List<Dump> dumps) {
        long bytes = 0;
        for (Dump dump : dumps) {
            byte[] payload = dump.payload();
            bytes += payload == null ? 0 : payload.length;
        }
        return bytes;
    }
}
