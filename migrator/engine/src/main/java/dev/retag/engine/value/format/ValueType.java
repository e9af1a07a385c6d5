package dev.retag.engine.value.format;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A key's type. Its code is the first byte of a stored fingerprint: the format's version, then the type. */
public enum ValueType {
    STRING(0x11),
    LIST(0x12),
    SET(0x13),
    ZSET(0x14),
    HASH(0x15),
    STREAM(0x16),

    /** A module's type, which only DUMP can read. */
    OPAQUE(0x10);

    private static final List<ValueType> ALL = List.of(values());

    private final String word = name().toLowerCase(Locale.ROOT);
    private final byte code;

    ValueType(int code) {
        this.code = (byte) code;
    }

    /** From the reply to TYPE; null if the key is gone. */
    public static @Nullable ValueType parse(String word) {
        for (ValueType type : ALL) {
            if (type.word.equals(word)) {
                return type;
            }
        }
        return word.equals("none") ? null : OPAQUE;
    }

    static ValueType of(byte code) {
        for (ValueType type : ALL) {
            if (type.code == code) {
                return type;
            }
        }
        throw new IllegalArgumentException("not a fingerprint that this version of retag can read");
    }

    /** As TYPE spells it. */
    public String word() {
        return word;
    }

    byte code() {
        return code;
    }
}
