package dev.retag.engine.copy;

import dev.retag.client.names.Key;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** The names of a {@link Window}, compressed. Filled, then finished, then unpacked. */
final class PackedWindow {
    private static final int BUFFER = 64 << 10;

    private final Side side;
    private final byte[] prefix;
    private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    private ByteArrayOutputStream growing = new ByteArrayOutputStream();
    private DataOutputStream out =
            new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(growing, deflater, BUFFER), BUFFER));
    private byte[] packed = new byte[0];
    private int count;
    private long nameBytes;

    PackedWindow(Side side) {
        this.side = side;
        this.prefix = side.commonPrefix();
    }

    void add(Key name) {
        int length = name.length() - prefix.length;
        try {
            out.writeInt(length);
            out.write(name.bytes(), prefix.length, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        count++;
        nameBytes += length;
    }

    boolean isFull(int mostKeys) {
        return count >= mostKeys || nameBytes >= Window.LARGEST_BYTES;
    }

    /** The compressed bytes so far. */
    int bytes() {
        return growing.size();
    }

    /** Lets go of its buffers, and returns the bytes that it keeps. */
    int finish() {
        try {
            out.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            deflater.end();
        }
        packed = growing.toByteArray();
        growing = new ByteArrayOutputStream();
        out = new DataOutputStream(OutputStream.nullOutputStream());
        return packed.length;
    }

    Window unpack() {
        Window window = new Window(side);
        try (DataInputStream in = new DataInputStream(
                new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(packed)), BUFFER))) {
            for (int i = 0; i < count; i++) {
                byte[] name = Arrays.copyOf(prefix, prefix.length + in.readInt());
                in.readFully(name, prefix.length, name.length - prefix.length);
                window.add(Objects.requireNonNull(side.pairOf(Key.of(name))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return window;
    }
}
