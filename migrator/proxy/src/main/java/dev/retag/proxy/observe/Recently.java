package dev.retag.proxy.observe;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Lets each case through once in a while. It remembers a bounded number, and past that lets more through. */
public final class Recently<T> {
    private static final int MAX_CASES = 10_000;

    private final long period;
    private final Map<T, Long> seenAt = new HashMap<>();

    public Recently(Duration period) {
        this.period = period.toNanos();
    }

    public boolean isDue(T seen, long now) {
        Long last = seenAt.get(seen);
        if (last != null && now - last < period) {
            return false;
        }
        if (seenAt.size() >= MAX_CASES) {
            seenAt.clear();
        }
        seenAt.put(seen, now);
        return true;
    }
}
