package dev.retag.engine.value.format;

import com.ning.compress.lzf.ChunkDecoder;
import com.ning.compress.lzf.LZFException;
import com.ning.compress.lzf.impl.VanillaChunkDecoder;

/** Reads the primitives of the RDB format. Reading past the end throws {@link Malformed}. */
public final class Input {
    private static final ChunkDecoder LZF = new VanillaChunkDecoder();

    /** The longest LZF back reference turns 3 bytes into 264. */
    private static final int MAX_LZF_GROWTH = 88;

    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final byte[] array;
    private final int end;
    private int at;

    public Input(Slice slice) {
        array = slice.array();
        at = slice.from();
        end = at + slice.length();
    }

    /** A second reader that starts where this one stands. */
    Input fork() {
        return new Input(new Slice(array, at, remaining()));
    }

    int remaining() {
        return end - at;
    }

    int peek() {
        Malformed.unless(at < end);
        return array[at] & 0xff;
    }

    public int unsignedByte() {
        Malformed.unless(at < end);
        return array[at++] & 0xff;
    }

    /** A signed integer of one to eight bytes. */
    public long littleEndian(int width) {
        int unused = Long.SIZE - Byte.SIZE * width;
        return Long.reverseBytes(bigEndian(width)) >> unused;
    }

    /** An unsigned integer of one to eight bytes. */
    long bigEndian(int width) {
        int from = skip(width);
        long number = 0;
        for (int i = from; i < at; i++) {
            number = number << Byte.SIZE | (array[i] & 0xff);
        }
        return number;
    }

    public Slice take(long length) {
        return new Slice(array, skip(length), (int) length);
    }

    /** Moves on, and returns the position before. */
    public int skip(long length) {
        Malformed.unless(length >= 0 && length <= end - at);
        int from = at;
        at += (int) length;
        return from;
    }

    /** An unsigned number in the variable-width form that RDB uses for lengths. */
    long number() {
        int first = unsignedByte();
        if (first < 0x40) {
            return first;
        }
        if (first < 0x80) {
            return (first & 0x3fL) << Byte.SIZE | unsignedByte();
        }
        Malformed.unless(first <= 0x81);
        return bigEndian(first == 0x80 ? 4 : 8);
    }

    /** How many items follow. Each takes at least a byte, which bounds every loop by the size of the payload. */
    int count() {
        long count = number();
        Malformed.unless(count >= 0 && count <= remaining());
        return (int) count;
    }

    /** A string in its plain, integer or compressed form. */
    Slice string() {
        if (peek() < 0xc0) {
            return take(number());
        }
        return switch (unsignedByte()) {
            case 0xc0 -> Slice.decimal(littleEndian(1));
            case 0xc1 -> Slice.decimal(littleEndian(2));
            case 0xc2 -> Slice.decimal(littleEndian(4));
            case 0xc3 -> compressed();
            default -> throw new Malformed();
        };
    }

    private Slice compressed() {
        long packed = number();
        long length = number();
        int from = skip(packed);
        Malformed.unless(length > 0 && length <= Math.min(packed * MAX_LZF_GROWTH, LARGEST_ARRAY));
        byte[] plain = new byte[(int) length];
        try {
            LZF.decodeChunk(array, from, at, plain, 0, plain.length);
        } catch (LZFException | IndexOutOfBoundsException e) {
            throw new Malformed();
        }
        return Slice.of(plain);
    }
}
