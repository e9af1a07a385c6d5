package dev.retag.engine.state;

import dev.retag.engine.Progress;

/**
 * A process that holds, or held, a job's lock.
 *
 * @param entry its whole stored entry, which changes with each renewal
 * @param renewedAt by the clock of the gate's node
 */
public record Runner(String name, String entry, long renewedAt, Description description) {
    public static final String MAIN = "main";

    /**
     * What a runner says of itself.
     *
     * @param takesRequests whether it is a {@code run --follow}
     * @param following whether its copies are verified and current
     */
    public record Description(
            String who, String command, boolean takesRequests, boolean following, Progress.Snapshot progress) {}

    static Runner parse(String name, String entry) {
        String[] parts = entry.split(" ", 3);
        return new Runner(name, entry, Long.parseLong(parts[1]), Json.read(parts[2], Description.class));
    }
}
