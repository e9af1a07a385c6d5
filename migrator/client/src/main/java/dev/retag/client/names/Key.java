package dev.retag.client.names;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A key name. Names are bytes; {@link #toString()} gives a printable form that {@link #parse} reads back. */
public final class Key implements Comparable<Key> {
    private static final String ESCAPED = "\\\"\n\r\t\007\b";
    private static final String ESCAPE_LETTERS = "\\\"nrtab";

    private final byte[] bytes;

    /** Zero until it is asked for. A race only computes the same number twice. */
    private int slotPlusOne;

    /** Likewise. It fits in the object's padding. */
    private int hash;

    private Key(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Wraps the array without copying it: the caller must not change it afterwards. */
    public static Key of(byte[] bytes) {
        return new Key(bytes);
    }

    /** The UTF-8 bytes of the text, taken as it stands. */
    public static Key of(String text) {
        return new Key(text.getBytes(UTF_8));
    }

    /** Reads what {@link #toString()} prints. Other text is UTF-8, and a backslash that starts no escape is itself. */
    public static Key parse(String escaped) {
        byte[] text = escaped.getBytes(UTF_8);
        ByteArrayOutputStream out = new ByteArrayOutputStream(text.length);
        int at = 0;
        while (at < text.length) {
            int hex = hexEscapeAt(text, at);
            int letter = text[at] == '\\' && at + 1 < text.length ? ESCAPE_LETTERS.indexOf(text[at + 1]) : -1;
            if (hex >= 0) {
                out.write(hex);
                at += 4;
            } else if (letter >= 0) {
                out.write(ESCAPED.charAt(letter));
                at += 2;
            } else {
                out.write(text[at++]);
            }
        }
        return new Key(out.toByteArray());
    }

    /** The byte that a {@code \xNN} at this position stands for, or -1. */
    static int hexEscapeAt(byte[] text, int at) {
        boolean found = at + 3 < text.length
                && text[at] == '\\'
                && text[at + 1] == 'x'
                && HexFormat.isHexDigit(text[at + 2])
                && HexFormat.isHexDigit(text[at + 3]);
        return found ? HexFormat.fromHexDigit(text[at + 2]) * 16 + HexFormat.fromHexDigit(text[at + 3]) : -1;
    }

    /** The name itself, not a copy. */
    public byte[] bytes() {
        return bytes;
    }

    /** The length in bytes. */
    public int length() {
        return bytes.length;
    }

    /** The cluster slot. */
    public int slot() {
        int known = slotPlusOne;
        if (known == 0) {
            known = Slots.of(bytes) + 1;
            slotPlusOne = known;
        }
        return known - 1;
    }

    /** The hash tag without its braces, or null if the whole name is hashed. */
    public @Nullable Key tag() {
        int open = Bytes.indexOf(bytes, '{', 0, bytes.length);
        int close = Slots.tagEnd(bytes, open);
        return close < 0 ? null : new Key(Arrays.copyOfRange(bytes, open + 1, close));
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        int known = hash;
        if (known == 0) {
            known = Arrays.hashCode(bytes);
            hash = known;
        }
        return known;
    }

    /** Printable ASCII, escaped as redis-cli does it, without the surrounding quotes. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(bytes.length);
        for (byte b : bytes) {
            int letter = ESCAPED.indexOf(b);
            if (letter >= 0) {
                text.append('\\').append(ESCAPE_LETTERS.charAt(letter));
            } else if (b >= ' ' && b <= '~') {
                text.append((char) b);
            } else {
                text.append("\\x").append(HexFormat.of().toHexDigits(b));
            }
        }
        return text.toString();
    }
}
