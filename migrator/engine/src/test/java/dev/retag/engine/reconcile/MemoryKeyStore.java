package dev.retag.engine.reconcile;

import dev.retag.client.names.Key;
import dev.retag.engine.keyspace.KeyStore;
import dev.retag.engine.keyspace.Look;
import dev.retag.engine.keyspace.NamePair;
import dev.retag.engine.keyspace.NameReading;
import dev.retag.engine.keyspace.StoredKey;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Dump;
import dev.retag.engine.redis.cluster.Dumps;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.state.Contents;
import dev.retag.engine.state.Receipt;
import dev.retag.engine.value.format.Fingerprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Keys in memory, for tests of what lies above the key store. A value is one hexadecimal letter; a capital makes it big. */
public final class MemoryKeyStore implements KeyStore {
    public final Map<NamePair, String> live;
    public final Map<NamePair, String> standby;
    public final Map<NamePair, Receipt> receipts;

    /** Each reading, as its look and the keys' names. */
    public final List<String> readings = new ArrayList<>();

    public final Set<NamePair> silent = new HashSet<>();

    public int writes;
    public long bytesOfASmallKey = 100;
    public Runnable beforeWrite = () -> {};
    public Runnable afterWrite = () -> {};
    public Runnable duringBigRead = () -> {};

    public MemoryKeyStore() {
        this(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }

    private MemoryKeyStore(Map<NamePair, String> live, Map<NamePair, String> standby, Map<NamePair, Receipt> receipts) {
        this.live = live;
        this.standby = standby;
        this.receipts = receipts;
    }

    /** The same keys, with the roles of their names exchanged. */
    public MemoryKeyStore reversed() {
        return new MemoryKeyStore(standby, live, receipts);
    }

    public static NamePair pair(String name) {
        return new NamePair(Key.of("old:" + name), Key.of("new:" + name));
    }

    public static Contents contents(String value) {
        return value == null
                ? Contents.ABSENT
                : new Contents(Fingerprint.decode(HexFormat.of().parseHex("11" + value.repeat(32))), 0);
    }

    /** Gives a key two names and a receipt. Null stands for absent. */
    public NamePair put(String name, String liveValue, String standbyValue, String recorded) {
        NamePair pair = pair(name);
        live.compute(pair, (key, old) -> liveValue);
        standby.compute(pair, (key, old) -> standbyValue);
        receipts.put(pair, Receipt.NONE.recording(contents(recorded)));
        return pair;
    }

    @Override
    public Iterator<Batch> read(List<NamePair> pairs, Look look, Pacer pacer) {
        pairs.forEach(pair -> readings.add(look + " " + pair.oldName()));
        return List.of(read(pairs, look, false, pacer)).iterator();
    }

    @Override
    public Batch readBig(StoredKey skipped, Look look, Pacer pacer) {
        return read(List.of(skipped.pair()), look, true, pacer);
    }

    private synchronized Batch read(List<NamePair> pairs, Look look, boolean big, Pacer pacer) {
        List<StoredKey> keys = new ArrayList<>();
        for (NamePair pair : pairs) {
            keys.add(new StoredKey(
                    pair,
                    look == Look.STANDBY ? NameReading.ASSUMED_ABSENT : read(live, pair, big, pacer),
                    look == Look.LIVE ? NameReading.ASSUMED_ABSENT : read(standby, pair, big, pacer),
                    look == Look.LIVE ? Receipt.NONE : receipts.getOrDefault(pair, Receipt.NONE),
                    null,
                    silent.contains(pair),
                    -1));
        }
        return new Batch() {
            @Override
            public List<StoredKey> keys() {
                return keys;
            }

            @Override
            public BitSet compareAndSet(List<Write> all) {
                return write(all);
            }

            @Override
            public List<NameReading> readBack(List<Write> all) {
                return all.stream()
                        .map(write -> read(standby, write.pair(), true, pacer))
                        .toList();
            }

            @Override
            public void export(Write write, Consumer<Command> out) {
                out.accept(Command.of("SET", write.pair().newName(), String.valueOf(standby.get(write.pair()))));
            }
        };
    }

    private NameReading read(Map<NamePair, String> side, NamePair pair, boolean bigToo, Pacer pacer) {
        String value = side.get(pair);
        if (value == null || !Character.isUpperCase(value.charAt(0))) {
            return new NameReading(
                    NameReading.State.READ,
                    value == null ? Dump.ABSENT : Dumps.small(bytesOfASmallKey),
                    contents(value),
                    0);
        }
        if (!bigToo) {
            return new NameReading(NameReading.State.SKIPPED, Dumps.big(), Contents.ABSENT, 0);
        }
        duringBigRead.run();
        pacer.spent(1);
        boolean steady = value.equals(side.get(pair));
        return new NameReading(
                steady ? NameReading.State.READ : NameReading.State.UNSTEADY,
                Dumps.big(),
                contents(steady ? value : null),
                0);
    }

    private BitSet write(List<Write> all) {
        beforeWrite.run();
        BitSet failed = new BitSet();
        for (int i = 0; i < all.size(); i++) {
            Write write = all.get(i);
            if (contents(standby.get(write.pair())).equals(write.key().standby().contents())) {
                writes++;
                standby.compute(write.pair(), (pair, old) -> valueOf(write.wanted()));
                if (write.receipt() != null) {
                    receipts.put(
                            write.pair(),
                            write.receipt().recording(write.wanted().contents()));
                }
            } else {
                failed.set(i);
            }
        }
        afterWrite.run();
        return failed;
    }

    private static String valueOf(NameReading reading) {
        if (reading.isAbsent()) {
            return null;
        }
        String letter =
                HexFormat.of().formatHex(reading.contents().value().encode()).substring(2, 3);
        return reading.dump().isBig() ? letter.toUpperCase(Locale.ROOT) : letter;
    }

    @Override
    public List<Receipt> receipts(List<NamePair> pairs) {
        return pairs.stream()
                .map(pair -> receipts.getOrDefault(pair, Receipt.NONE))
                .toList();
    }

    @Override
    public void record(Map<NamePair, Receipt> fresh) {
        receipts.putAll(fresh);
    }

    @Override
    public List<NamePair> deleteUnchanged(
            List<NamePair> pairs, UnaryOperator<List<NamePair>> unchanged, OwnWrites own, LongConsumer deleted) {
        List<NamePair> toDelete = unchanged.apply(pairs);
        toDelete.stream().filter(pair -> standby.remove(pair) != null).forEach(pair -> deleted.accept(1));
        afterWrite.run();
        return pairs.stream().filter(standby::containsKey).toList();
    }
}
