package dev.retag.engine.value.types;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A key's type, as far as reading and editing its elements goes. */
public enum ValueType {
    STRING,
    LIST,
    SET,
    ZSET,
    HASH,
    STREAM,
    /** A module's type, which only DUMP can read. */
    OPAQUE;

    private static final List<ValueType> ALL = List.of(values());

    private final String word = name().toLowerCase(Locale.ROOT);

    /** From the reply to TYPE; null if the key is gone. */
    public static @Nullable ValueType parse(String word) {
        for (ValueType type : ALL) {
            if (type.word.equals(word)) {
                return type;
            }
        }
        return word.equals("none") ? null : OPAQUE;
    }

    /** As TYPE spells it. */
    public String word() {
        return word;
    }
}
