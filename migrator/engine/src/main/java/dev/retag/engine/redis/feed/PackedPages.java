package dev.retag.engine.redis.feed;

import dev.retag.client.names.Key;
import dev.retag.engine.Zlib;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The first pages of a scan, as many as fit. They are only softly held, so they go before the heap runs out. Each name is
 * stored without the start that it shares with the one before.
 */
final class PackedPages {
    private static final int BYTES_BESIDE_A_PAGE = 200;
    private static final int LONGEST_SHARED = 0xff;
    private static final int MORE = 0x80;
    private static final byte[] NOTHING = new byte[0];

    /** @param position where the scan stood after it */
    record Page(List<Key> names, String position) {}

    /** For each name: how many bytes it shares, how many follow in groups of seven bits, and those bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Packed(byte[] names, boolean deflated, String position) {}

    private final SoftReference<Queue<Packed>> held = new SoftReference<>(new ArrayDeque<>());
    private final long maxBytes;
    private long bytes;

    PackedPages(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Once a page has not fitted, no later one is kept, so that the pages have no gap. */
    void add(List<Key> names, String position) {
        Queue<Packed> pages = held.get();
        if (pages == null || bytes > maxBytes) {
            return;
        }
        // Deflating halves a name for 0.3 microseconds of CPU, so it begins only once a quarter of the room is used.
        boolean deflated = bytes > maxBytes / 4;
        byte[] packed = deflated ? Zlib.deflate(pack(names)) : pack(names);
        bytes += packed.length + BYTES_BESIDE_A_PAGE;
        if (bytes <= maxBytes) {
            pages.add(new Packed(packed, deflated, position));
        }
    }

    /** Removes the first page, which frees its memory. Null from the first page on that was not kept. */
    @Nullable
    Page take() {
        Queue<Packed> pages = held.get();
        Packed page = pages == null ? null : pages.poll();
        return page == null
                ? null
                : new Page(unpack(page.deflated() ? Zlib.inflate(page.names()) : page.names()), page.position());
    }

    /** Lets all pages go, as the JVM may at any moment. */
    void drop() {
        held.clear();
    }

    private static byte[] pack(List<Key> names) {
        int most = 0;
        for (Key name : names) {
            most += 6 + name.length();
        }
        byte[] out = new byte[most];
        int at = 0;
        byte[] previous = NOTHING;
        for (Key key : names) {
            byte[] name = key.bytes();
            int differs = Arrays.mismatch(previous, name);
            int shared = Math.min(LONGEST_SHARED, differs < 0 ? name.length : differs);
            out[at++] = (byte) shared;
            int rest = name.length - shared;
            for (; rest >= MORE; rest >>>= 7) {
                out[at++] = (byte) (rest | MORE);
            }
            out[at++] = (byte) rest;
            System.arraycopy(name, shared, out, at, name.length - shared);
            at += name.length - shared;
            previous = name;
        }
        return Arrays.copyOf(out, at);
    }

    private static List<Key> unpack(byte[] in) {
        List<Key> names = new ArrayList<>();
        byte[] name = NOTHING;
        for (int at = 0; at < in.length; ) {
            int shared = in[at++] & LONGEST_SHARED;
            int rest = 0;
            for (int shift = 0, group = MORE; (group & MORE) != 0; shift += 7) {
                group = in[at++];
                rest |= (group & (MORE - 1)) << shift;
            }
            name = Arrays.copyOf(name, shared + rest);
            System.arraycopy(in, at, name, shared, rest);
            at += rest;
            names.add(Key.of(name));
        }
        return names;
    }
}
