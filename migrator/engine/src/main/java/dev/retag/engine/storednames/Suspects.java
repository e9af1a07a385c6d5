package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.engine.Progress;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.KeyStats;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Reply;
import dev.retag.engine.value.format.Fingerprint;
import dev.retag.engine.value.references.NameRewriter;
import dev.retag.engine.value.types.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A first look at whole values, which clears most keys at the cost of one read. */
final class Suspects implements Consumer<byte[]> {
    private final NameRewriter rewriter;
    private boolean suspect;
    private long elements;
    private long bytes;

    private Suspects(NameRewriter rewriter) {
        this.rewriter = rewriter;
    }

    /** The keys that may hold a name. A big key is not read here, so it is among them. */
    static List<Holder> among(
            Cluster cluster, List<Key> keys, boolean onTarget, NameRewriter rewriter, Pacer pacer, Progress progress) {
        long[] sizes = KeyStats.sizes(cluster, keys);
        Map<Key, Suspects> suspects = new LinkedHashMap<>();
        for (int from = 0, to; from < keys.size(); from = to) {
            long expected = 0;
            for (to = from; to < keys.size() && expected < pacer.batchBytes(); to++) {
                expected += Math.min(sizes[to], Dump.BIG);
            }
            pacer.admit(to - from);
            List<Dump> dumps = Dump.read(cluster, keys.subList(from, to), Arrays.copyOfRange(sizes, from, to));
            long read = 0;
            for (int i = 0; i < dumps.size(); i++) {
                Suspects look = new Suspects(rewriter);
                read += look.at(dumps.get(i));
                if (look.suspect) {
                    suspects.put(keys.get(from + i), look);
                }
            }
            pacer.spent(read);
            progress.read(dumps.size(), read);
            progress.advance(dumps.size());
        }
        Iterator<Reply> types = cluster.callAll(suspects.keySet().stream()
                        .map(key -> Command.of("TYPE", key))
                        .toList())
                .iterator();
        List<Holder> holders = new ArrayList<>(suspects.size());
        suspects.forEach((key, look) -> {
            ValueType type = ValueType.parse(types.next().text());
            if (type != null) {
                holders.add(new Holder(key, onTarget, type, 0, look.elements, look.bytes));
            }
        });
        return holders;
    }

    /** Returns the bytes that were read. */
    private int at(Dump dump) {
        byte[] payload = dump.payload();
        if (payload == null) {
            suspect = dump.isBig();
            bytes = dump.size();
            return 0;
        }
        var unused = Fingerprint.of(dump, 0, this);
        return payload.length;
    }

    @Override
    public void accept(byte[] element) {
        elements++;
        bytes += element.length;
        suspect = suspect || rewriter.mayHoldName(element);
    }
}
