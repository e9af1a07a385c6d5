package dev.retag.cli.watch;

import dev.retag.engine.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Progress for a log: a line when an activity starts, then one every 10 s while anything changes. */
final class Lines implements ProgressView.Display {
    private static final Logger LOG = LoggerFactory.getLogger(Lines.class);
    private static final long FIRST_RATE_MS = 2000;
    private static final long EVERY_MS = 10_000;
    private static final long SIGN_OF_LIFE_MS = 300_000;

    private String activity = "";
    private String last = "";
    private long lastMs;
    private long dueMs;

    @Override
    public void show(Speedometer.Reading reading, long nowMs) {
        Progress.Snapshot now = reading.now();
        boolean started = !now.activity().equals(activity);
        String line = reading.line();
        if (!started && nowMs < (line.equals(last) ? lastMs + SIGN_OF_LIFE_MS : dueMs)) {
            return;
        }
        activity = now.activity();
        last = line;
        lastMs = nowMs;
        dueMs = nowMs + (started ? FIRST_RATE_MS : EVERY_MS);
        LOG.atInfo()
                .addKeyValue("activity", activity)
                .addKeyValue("done", now.done())
                .addKeyValue("total", now.total())
                .addKeyValue("keys_per_second", reading.keysPerSecond())
                .addKeyValue("bytes_per_second", reading.bytesPerSecond())
                .addKeyValue("eta_ms", reading.etaMs())
                .addKeyValue("backlog", now.backlog())
                .addKeyValue("lag_ms", now.lagMs())
                .addKeyValue("conflicts", now.conflicts())
                .addKeyValue("limit", now.limit())
                .log("{}", line);
    }
}
