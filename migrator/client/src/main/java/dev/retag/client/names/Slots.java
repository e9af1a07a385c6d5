package dev.retag.client.names;

import java.nio.charset.StandardCharsets;

/** Redis Cluster's hash slot function. */
public final class Slots {
    /** The number of slots in a cluster. */
    public static final int COUNT = 16384;

    /** The CRC of each byte followed by none, one, two and three zero bytes, so that four are taken in one step. */
    private static final char[] XMODEM = new char[4 * 256];

    static {
        for (int value = 0; value < 256; value++) {
            int crc = value << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x1021;
            }
            XMODEM[value] = (char) crc;
        }
        for (int at = 256; at < XMODEM.length; at++) {
            XMODEM[at] = (char) ((XMODEM[at - 256] << 8) ^ XMODEM[XMODEM[at - 256] >>> 8]);
        }
    }

    /** For each slot, the smallest positive number whose decimal form hashes to it. Stored keys depend on this choice. */
    private static final class Tags {
        static final int[] BY_SLOT = find();

        private static int[] find() {
            int[] tags = new int[COUNT];
            for (int tag = 1, found = 0; found < COUNT; tag++) {
                int slot = of(Integer.toString(tag).getBytes(StandardCharsets.US_ASCII));
                if (tags[slot] == 0) {
                    tags[slot] = tag;
                    found++;
                }
            }
            return tags;
        }
    }

    private Slots() {}

    /** The hash tag that retag gives its own keys in this slot. */
    public static int tagOf(int slot) {
        return Tags.BY_SLOT[slot];
    }

    /** The slot of a key: that of its hash tag if it has one, else that of the whole name. */
    public static int of(byte[] key) {
        int open = Bytes.indexOf(key, '{', 0, key.length);
        int close = tagEnd(key, open);
        return (close < 0 ? crc16(key, 0, key.length) : crc16(key, open + 1, close)) & (COUNT - 1);
    }

    /** CRC16/XMODEM of the bytes from {@code from} up to, not including, {@code to}. */
    public static int crc16(byte[] bytes, int from, int to) {
        int crc = 0;
        int i = from;
        for (; i + 3 < to; i += 4) {
            crc = XMODEM[768 + (((crc >>> 8) ^ bytes[i]) & 0xff)]
                    ^ XMODEM[512 + ((crc ^ bytes[i + 1]) & 0xff)]
                    ^ XMODEM[256 + (bytes[i + 2] & 0xff)]
                    ^ XMODEM[bytes[i + 3] & 0xff];
        }
        for (; i < to; i++) {
            crc = ((crc << 8) ^ XMODEM[((crc >>> 8) ^ bytes[i]) & 0xff]) & 0xffff;
        }
        return crc;
    }

    /** Where the tag opened by the first brace closes, or -1 if there is no such brace or the tag is empty. */
    static int tagEnd(byte[] key, int open) {
        int close = open < 0 ? -1 : Bytes.indexOf(key, '}', open + 1, key.length);
        return close > open + 1 ? close : -1;
    }
}
