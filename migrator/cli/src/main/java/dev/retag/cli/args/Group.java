package dev.retag.cli.args;

import java.util.EnumSet;
import java.util.Set;

/** Options that several commands share: each is a stretch of {@link Flag}. */
enum Group {
    HOLD("How writers are held", Flag.MIN_CLIENTS, Flag.MAX_HOLD),
    PACE("Pace", Flag.KEYS_PER_SECOND, Flag.MAX_DURATION),
    CONNECTION("Connection", Flag.URL, Flag.RETRY_FOR),
    TARGET("A second cluster", Flag.TARGET_URL, Flag.TARGET_SNI),
    METRICS("Metrics", Flag.METRICS_LISTEN, Flag.METRICS_FILE),
    OUTPUT("Output", Flag.JSON, Flag.HELP);

    final String title;
    private final Flag first;
    private final Flag last;

    Group(String title, Flag first, Flag last) {
        this.title = title;
        this.first = first;
        this.last = last;
    }

    Set<Flag> flags() {
        return EnumSet.range(first, last);
    }
}
