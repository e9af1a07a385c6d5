package dev.retag.engine.state;

import dev.retag.engine.value.format.Fingerprint;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A key's fingerprint and deadline.
 *
 * @param value null if the key is absent
 * @param deadline Unix milliseconds, or 0 for never
 */
public record Contents(@Nullable Fingerprint value, long deadline) {
    public static final Contents ABSENT = new Contents(null, 0);

    /** Resharding shifts deadlines a little, and clocks are read a moment apart. */
    private static final long SLACK_MS = 1_000;

    /** Written out, because every key is compared and the generated comparison is slow. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Contents that && deadline == that.deadline && Objects.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return Objects.hash(value, deadline);
    }

    public boolean isAbsent() {
        return value == null;
    }

    /** Whether expiry alone, up to {@code now}, could turn these contents into {@code later}. */
    public boolean couldBecome(Contents later, long now) {
        if (value == null || later.value == null) {
            return isAbsent() && later.isAbsent();
        }
        return hasNearlyTheDeadlineOf(later) && value.couldBecome(later.value, now + SLACK_MS);
    }

    /** Whether two readings, taken at different times before {@code now}, differ at most by fields expired since. */
    public boolean equalsAt(Contents other, long now) {
        return (value == null || other.value == null)
                ? equals(other)
                : (deadline == other.deadline && value.equalsAt(other.value, now));
    }

    public boolean hasFieldDeadlines() {
        return value != null && value.hasFieldDeadlines();
    }

    public boolean hasNearlyTheDeadlineOf(Contents other) {
        return (deadline == 0) == (other.deadline == 0) && Math.abs(deadline - other.deadline) < SLACK_MS;
    }

    /** Whether a key with these contents may be gone by now through its own or its fields' deadlines. */
    public boolean expiredBy(long now) {
        return value != null && ((deadline > 0 && deadline <= now + SLACK_MS) || value.emptyBy(now + SLACK_MS));
    }
}
