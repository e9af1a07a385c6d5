package dev.retag.engine.value.types;

import dev.retag.client.names.Key;
import dev.retag.engine.value.format.Digest;
import dev.retag.engine.value.format.Slice;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An element that has a name: a set's or sorted set's member, a hash's field, or a numbered block of a string.
 *
 * @param value a field's value, a score as the server prints it, or nothing; null if the element is absent
 * @param deadline a field's, in Unix milliseconds, or {@link Digest#NO_DEADLINE}
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by holdsTheSameAs.
public record NamedElement(Key name, byte @Nullable [] value, long deadline) {
    public NamedElement(Key name, byte @Nullable [] value) {
        this(name, value, Digest.NO_DEADLINE);
    }

    public boolean isAbsent() {
        return value == null;
    }

    /** The value of an element that is present. */
    public Slice held() {
        return Slice.of(Objects.requireNonNull(value));
    }

    public boolean holdsTheSameAs(NamedElement other) {
        return deadline == other.deadline && Arrays.equals(value, other.value);
    }
}
