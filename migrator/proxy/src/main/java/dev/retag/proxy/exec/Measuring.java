package dev.retag.proxy.exec;

import dev.retag.proxy.metrics.LoopMetrics;

/** Gives the metrics the latency and the error of each call in a pipeline. */
final class Measuring {
    private Measuring() {}

    /** A reply that is known at once, such as QUEUED, would only flatter the figures. */
    static void onAdmitted(Call call) {
        if (!(call instanceof Answered)) {
            call.admittedAt = call.client.loop().nanoTime();
        }
    }

    static void onReply(Call call, byte[] bytes, int from, int to) {
        LoopMetrics metrics = call.client.services().counters().metrics();
        if (from < to && (bytes[from] == '-' || bytes[from] == '!')) {
            metrics.onError(bytes, from, to);
        }
        if (!(call instanceof Answered)) {
            metrics.onAnswered(kind(call), call.client.loop().nanoTime() - call.admittedAt);
        }
    }

    private static LoopMetrics.Kind kind(Call call) {
        if (!(call instanceof Attempt attempt)) {
            return LoopMetrics.Kind.OTHER;
        }
        if (attempt.submission instanceof BlockingCommand) {
            return LoopMetrics.Kind.BLOCKING;
        }
        return attempt.submission.writes() ? LoopMetrics.Kind.WRITE : LoopMetrics.Kind.READ;
    }
}
