package dev.retag.engine.check.traffic;

/**
 * How much traffic was observed.
 *
 * @param source a phrase: "MONITOR on 3 nodes for 10 s" or "the log monitor.txt"
 * @param commands the application's commands with keys
 * @param gap a sentence about what could not be observed, or empty
 */
public record TrafficSummary(String source, long commands, long durationMs, String gap) {
    /** One with no duration. */
    public TrafficSummary(String source, long commands, String gap) {
        this(source, commands, 0, gap);
    }
}
