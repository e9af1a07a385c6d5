package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.value.format.Fingerprint;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads values in paced batches, and shows each string, member, field and value in them to a search. Thread-safe. */
record ValueReader(Cluster cluster, Pacer pacer, Progress progress) {
    /**
     * One key that was read.
     *
     * @param search has seen every element, unless the key is big
     * @param dump a big key's has no payload
     */
    record Value<S>(Key key, S search, Dump dump, boolean isStream) {}

    /** Hands over each key in turn, absent ones too. Returns the bytes that were read. */
    <S extends Consumer<byte[]>> long read(List<Key> keys, Function<Key, S> searches, Consumer<Value<S>> each) {
        long[] sizes = KeyStats.sizes(cluster, keys);
        long total = 0;
        for (int from = 0, to; from < keys.size(); from = to) {
            int last = Math.min(keys.size(), from + pacer.batchKeys());
            long expected = 0;
            for (to = from; to < last && expected < pacer.batchBytes(); to++) {
                expected += Math.min(sizes[to], Dump.BIG);
            }
            total += readBatch(keys.subList(from, to), Arrays.copyOfRange(sizes, from, to), searches, each);
        }
        return total;
    }

    private <S extends Consumer<byte[]>> long readBatch(
            List<Key> keys, long[] sizes, Function<Key, S> searches, Consumer<Value<S>> each) {
        pacer.admit(keys.size());
        List<Dump> dumps = Dump.read(cluster, keys, sizes);
        long now = System.currentTimeMillis();
        long bytes = 0;
        for (int i = 0; i < keys.size(); i++) {
            Dump dump = dumps.get(i);
            S search = searches.apply(keys.get(i));
            byte[] payload = dump.payload();
            bytes += payload == null ? 0 : payload.length;
            boolean isStream =
                    payload != null && Fingerprint.of(dump, now, search).isStream();
            each.accept(new Value<>(keys.get(i), search, dump, isStream));
        }
        pacer.spent(bytes);
        progress.read(keys.size(), bytes);
        progress.advance(keys.size());
        return bytes;
    }
}
