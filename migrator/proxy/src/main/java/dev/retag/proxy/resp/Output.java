package dev.retag.proxy.resp;

import java.util.ArrayDeque;

/** Bytes on their way to one socket. They fill whole blocks, so many small writes take little more than their size. */
public final class Output {
    private static final int SMALLEST_BLOCK = 512;
    private static final int LARGEST_BLOCK = 64 * 1024;
    private static final byte[] NONE = {};

    private final ArrayDeque<byte[]> full = new ArrayDeque<>(1);
    private byte[] last = NONE;
    private int lastLength;

    /** How much of the first block has been taken. */
    private int taken;

    private long size;
    private int largestKept = 2 * SMALLEST_BLOCK;

    /** Keeps a block of any size between flushes. For the few sockets that many clients share. */
    public void keepLargeBlock() {
        largestKept = LARGEST_BLOCK;
    }

    public void write(byte[] bytes, int from, int to) {
        size += to - from;
        for (int at = from; at < to; ) {
            int length = Math.min(to - at, room());
            System.arraycopy(bytes, at, last, lastLength, length);
            lastLength += length;
            at += length;
        }
    }

    private void write(int value) {
        size++;
        room();
        last[lastLength++] = (byte) value;
    }

    public void header(char type, int count) {
        write(type);
        digits(count);
        write('\r');
        write('\n');
    }

    private void digits(int number) {
        if (number >= 10) {
            digits(number / 10);
        }
        write('0' + number % 10);
    }

    public void bulk(byte[] bytes) {
        header('$', bytes.length);
        write(bytes, 0, bytes.length);
        write('\r');
        write('\n');
    }

    private int room() {
        if (lastLength == last.length) {
            byte[] next = new byte[(int) Math.max(SMALLEST_BLOCK, Math.min(size, LARGEST_BLOCK))];
            if (lastLength > 0) {
                full.add(last);
            }
            last = next;
            lastLength = 0;
        }
        return last.length - lastLength;
    }

    /** Hands over the oldest bytes, this many at most, and forgets them. */
    public void take(long limit, Receiver sink) {
        for (long left = Math.min(limit, size); left > 0; ) {
            byte[] block = full.isEmpty() ? last : full.element();
            int end = (int) Math.min(full.isEmpty() ? lastLength : block.length, taken + left);
            sink.accept(block, taken, end);
            left -= end - taken;
            size -= end - taken;
            taken = end == block.length && full.poll() != null ? 0 : end;
        }
        if (size == 0) {
            clear();
        }
    }

    public void clear() {
        full.clear();
        last = last.length > largestKept ? NONE : last;
        lastLength = 0;
        taken = 0;
        size = 0;
    }

    public long size() {
        return size;
    }

    /** The memory that it takes. */
    public long allocated() {
        return size + taken + last.length - lastLength;
    }
}
