package dev.retag.engine.value.types;

import dev.retag.engine.value.references.Obstacle;
import org.jspecify.annotations.Nullable;

/**
 * One string, member, list element or stream word, or a hash's field with its value.
 *
 * @param index its position, in a list
 * @param value only a hash's field has one
 * @param fixed why it cannot be changed whatever it holds, or null
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or printed
public record Element(
        long index,
        byte[] bytes,
        byte @Nullable [] value,
        @Nullable Obstacle fixed) {
    public int size() {
        return bytes.length + (value == null ? 0 : value.length);
    }
}
