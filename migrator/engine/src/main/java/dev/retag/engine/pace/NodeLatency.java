package dev.retag.engine.pace;

import dev.retag.engine.redis.wire.ServerInfo;
import java.util.regex.Pattern;

/**
 * Tells how much of a slow answer is one node's doing. An answer from afar also includes the network's jitter, which no
 * pace can cure. While the node is mostly idle, up to one more round trip is attributed to the network.
 */
final class NodeLatency {
    private static final double MOSTLY_IDLE = 0.4;
    private static final long MAX_JITTER_MICROS = 5_000;
    private static final Pattern SECONDS = Pattern.compile("\\d{1,12}(\\.\\d{1,9})?");

    private long bestMicros = Long.MAX_VALUE;
    private double cpuSeconds = Double.NaN;
    private long cpuReadAt;
    private boolean idle;

    void noteAnswer(long micros) {
        bestMicros = Math.min(bestMicros, micros);
    }

    /** A node that hides its CPU time, or has restarted, does not count as idle. */
    void noteCpu(ServerInfo info, long nanoTime) {
        double seconds = seconds(info.text("used_cpu_sys")) + seconds(info.text("used_cpu_user"));
        double share = (seconds - cpuSeconds) * 1e9 / (nanoTime - cpuReadAt);
        idle = share > 0 && share < MOSTLY_IDLE;
        cpuSeconds = seconds;
        cpuReadAt = nanoTime;
    }

    private static double seconds(String field) {
        return SECONDS.matcher(field).matches() ? Double.parseDouble(field) : Double.NaN;
    }

    long roundTripMicros() {
        return bestMicros;
    }

    /** The node's part in an answer that took this long. */
    long delayIn(long micros) {
        return Math.max(0, micros - bestMicros - (idle ? Math.min(bestMicros, MAX_JITTER_MICROS) : 0));
    }
}
