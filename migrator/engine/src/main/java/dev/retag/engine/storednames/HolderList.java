package dev.retag.engine.storednames;

import dev.retag.client.names.Key;
import dev.retag.client.names.Slots;
import dev.retag.engine.RetagException;
import dev.retag.engine.Words;
import dev.retag.engine.Zlib;
import dev.retag.engine.value.format.ValueType;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Millions of holders in little memory: deflated, and sorted roughly by slot so that they can share scripts. */
final class HolderList {
    private static final int SLOTS_A_BUCKET = 128;
    private static final int PAGE_BYTES = 16 << 10;
    private static final long MAX_BYTES = 64 << 20;
    private static final int HOLDERS_AT_A_TIME = 20_000;
    private static final List<ValueType> TYPES = List.of(ValueType.values());

    private static final class Bucket {
        final List<byte[]> pages = new ArrayList<>();
        final ByteArrayOutputStream open = new ByteArrayOutputStream();
    }

    private final Map<Integer, Bucket> buckets = new TreeMap<>();
    private long packedBytes;

    void add(Holder holder) {
        Bucket bucket = buckets.computeIfAbsent(holder.key().slot() / SLOTS_A_BUCKET, any -> new Bucket());
        bucket.open.writeBytes(ByteBuffer.allocate(holder.key().length() + 30)
                .putInt(holder.key().length())
                .put(holder.key().bytes())
                .put((byte) (holder.onTarget() ? 1 : 0))
                .put((byte) TYPES.indexOf(holder.type()))
                .putLong(holder.names())
                .putLong(holder.elements())
                .putLong(holder.bytes())
                .array());
        if (bucket.open.size() >= PAGE_BYTES) {
            byte[] page = Zlib.deflate(bucket.open.toByteArray());
            bucket.pages.add(page);
            bucket.open.reset();
            packedBytes += page.length;
        }
        if (packedBytes > MAX_BYTES) {
            throw RetagException.refused("So many keys hold key names that their list passes " + Words.bytes(MAX_BYTES)
                    + ". Split the job into several, each with some of the rules.");
        }
    }

    /** Hands over every holder, in lists that are sorted by slot. */
    void forEach(Consumer<List<Holder>> some) {
        for (Bucket bucket : buckets.values()) {
            List<Holder> holders = new ArrayList<>();
            for (byte[] page : bucket.pages) {
                decode(Zlib.inflate(page), holders);
                if (holders.size() >= HOLDERS_AT_A_TIME) {
                    some.accept(bySlot(holders));
                    holders = new ArrayList<>();
                }
            }
            decode(bucket.open.toByteArray(), holders);
            some.accept(bySlot(holders));
        }
    }

    static List<Holder> bySlot(List<Holder> holders) {
        holders.sort(Comparator.comparingInt(holder -> holder.key().slot() + (holder.onTarget() ? Slots.COUNT : 0)));
        return holders;
    }

    private static void decode(byte[] page, List<Holder> holders) {
        for (ByteBuffer in = ByteBuffer.wrap(page); in.hasRemaining(); ) {
            byte[] name = new byte[in.getInt()];
            in.get(name);
            holders.add(new Holder(
                    Key.of(name), in.get() == 1, TYPES.get(in.get()), in.getLong(), in.getLong(), in.getLong()));
        }
    }
}
