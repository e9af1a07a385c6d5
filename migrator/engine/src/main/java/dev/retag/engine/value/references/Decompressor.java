package dev.retag.engine.value.references;

import dev.retag.engine.value.format.Input;
import dev.retag.engine.value.format.Slice;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyFramedInputStream;
import io.airlift.compress.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** Opens the compressed frames in one element. They share one allowance of output, which defuses bombs. */
final class Decompressor {
    /** How far into an element a frame may start: room for a cache's flags or a serializer's envelope. */
    static final int FURTHEST_START = 1024;

    static final int MAX_OUTPUT = 16 << 20;

    /** The largest compression ratio that is believed, just above deflate's best. */
    private static final int MAX_GROWTH = 1100;

    private static final int MAX_FRAMES = 8;
    private static final int SHORTEST_FRAME = 8;

    private enum Format {
        GZIP(0x1f),
        ZLIB(0x78),
        ZSTD(0x28),
        LZ4(0x04),
        SNAPPY(0xff);

        private final int firstByte;

        Format(int firstByte) {
            this.firstByte = firstByte;
        }
    }

    private static final @Nullable Format[] BY_FIRST_BYTE = new Format[256];

    static {
        for (Format format : Format.values()) {
            BY_FIRST_BYTE[format.firstByte] = format;
        }
    }

    private int frames;
    private int allowance;

    Decompressor(int elementLength) {
        allowance = (int) Math.min(MAX_OUTPUT, (long) elementLength * MAX_GROWTH);
    }

    /** Where the next bytes that look like the start of a frame are, or -1. */
    static int nextFrame(byte[] bytes, int from) {
        int last = Math.min(bytes.length - SHORTEST_FRAME, FURTHEST_START);
        for (int at = from; at <= last; at++) {
            Format format = BY_FIRST_BYTE[bytes[at] & 0xff];
            if (format != null && hasRestOfMagic(format, bytes, at)) {
                return at;
            }
        }
        return -1;
    }

    private static boolean hasRestOfMagic(Format format, byte[] bytes, int at) {
        return switch (format) {
            case GZIP -> follows(bytes, at, "\u008b\u0008");
            case ZLIB -> "\u0001^\u009c\u00da".indexOf(bytes[at + 1] & 0xff) >= 0;
            case ZSTD -> follows(bytes, at, "\u00b5/\u00fd");
            case LZ4 -> follows(bytes, at, "\"M\u0018");
            case SNAPPY -> follows(bytes, at, "\6\0\0sNaP");
        };
    }

    private static boolean follows(byte[] bytes, int at, String rest) {
        for (int i = 0; i < rest.length(); i++) {
            if ((bytes[at + 1 + i] & 0xff) != rest.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    boolean isSpent() {
        return allowance == 0 || frames == MAX_FRAMES;
    }

    /** As much of a {@link #nextFrame}'s contents as can be read and the allowance covers. */
    byte[] open(byte[] bytes, int at) {
        frames++;
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        InputStream frame = new ByteArrayInputStream(bytes, at, bytes.length - at);
        Format format = BY_FIRST_BYTE[bytes[at] & 0xff];
        try {
            if (format == Format.GZIP) {
                drain(new GZIPInputStream(frame), plain);
            } else if (format == Format.ZLIB) {
                drain(new InflaterInputStream(frame), plain);
            } else if (format == Format.ZSTD) {
                drain(new ZstdInputStream(frame), plain);
            } else if (format == Format.SNAPPY) {
                drain(new SnappyFramedInputStream(frame, false), plain);
            } else {
                lz4(new Input(new Slice(bytes, at, bytes.length - at)), plain);
            }
        } catch (IOException | RuntimeException e) {
            return plain.toByteArray(); // cut short, or a frame only by chance; each library has its own way to say so
        }
        return plain.toByteArray();
    }

    private void drain(InputStream contents, ByteArrayOutputStream plain) throws IOException {
        try (contents) {
            byte[] buffer = new byte[2048];
            for (int read = contents.read(buffer); read > 0 && allowance > 0; read = contents.read(buffer)) {
                keep(new Slice(buffer, 0, read), plain);
            }
        }
    }

    /** The library reads single blocks, so this stops at the first one that refers back to another. */
    private void lz4(Input frame, ByteArrayOutputStream plain) {
        frame.skip(4);
        int flags = frame.unsignedByte();
        int largestBlock = 1 << (8 + 2 * (frame.unsignedByte() >> 4 & 7));
        frame.skip(((flags & 8) != 0 ? 8 : 0) + ((flags & 1) != 0 ? 4 : 0) + 1); // size, dictionary and checksum
        byte[] buffer = new byte[Math.min(largestBlock, allowance)];
        for (long size = frame.littleEndian(4); size != 0 && allowance > 0; size = frame.littleEndian(4)) {
            Slice block = frame.take(size & Integer.MAX_VALUE);
            if (size > 0) { // the sign bit marks a block that is stored as it is
                int length = new Lz4Decompressor()
                        .decompress(block.array(), block.from(), block.length(), buffer, 0, buffer.length);
                block = new Slice(buffer, 0, length);
            }
            keep(block, plain);
            frame.skip((flags & 16) != 0 ? 4 : 0); // the block's checksum
        }
    }

    private void keep(Slice piece, ByteArrayOutputStream plain) {
        int length = Math.min(piece.length(), allowance);
        plain.write(piece.array(), piece.from(), length);
        allowance -= length;
    }
}
