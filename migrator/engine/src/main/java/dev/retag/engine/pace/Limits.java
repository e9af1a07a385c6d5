package dev.retag.engine.pace;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pace that the operator asked for. Zero means not given; with nothing given, retag finds its own. */
public record Limits(long keysPerSecond, long bytesPerSecond, boolean fullSpeed) {
    public static final Limits AUTOMATIC = new Limits(0, 0, false);
    public static final Limits FULL_SPEED = new Limits(0, 0, true);

    public boolean automatic() {
        return equals(AUTOMATIC);
    }

    /** Whether a number of keys or bytes a second was given. */
    public boolean hasRate() {
        return keysPerSecond > 0 || bytesPerSecond > 0;
    }

    /** These limits after a change. A rate that the change leaves out stays, unless it gives no rate at all. */
    public Limits changedBy(Limits change) {
        if (!change.hasRate()) {
            return change;
        }
        return new Limits(
                change.keysPerSecond > 0 ? change.keysPerSecond : keysPerSecond,
                change.bytesPerSecond > 0 ? change.bytesPerSecond : bytesPerSecond,
                false);
    }

    /** One runner's share, when this many runners divide the limits. */
    public Limits sharedBy(int runners) {
        return new Limits(part(keysPerSecond, runners), part(bytesPerSecond, runners), fullSpeed);
    }

    public String describe() {
        if (!hasRate()) {
            return fullSpeed ? "full speed" : "automatic pace";
        }
        return Stream.of(keysPerSecond + " keys/s", bytesPerSecond + " bytes/s")
                .filter(rate -> !rate.startsWith("0"))
                .collect(Collectors.joining(" and "));
    }

    private static long part(long rate, int runners) {
        return rate == 0 ? 0 : Math.max(1, rate / runners);
    }
}
