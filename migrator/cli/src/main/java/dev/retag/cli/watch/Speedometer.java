package dev.retag.cli.watch;

import dev.retag.cli.text.Units;
import dev.retag.engine.Progress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Rates and time left, from the last few seconds, so that they follow a change of pace. */
final class Speedometer {
    private static final long WINDOW_MS = 10_000;
    private static final long SHORTEST_MS = 500;

    /** A snapshot with its rates. {@code etaMs} is -1 when it cannot be told. */
    record Reading(Progress.Snapshot now, long keysPerSecond, long bytesPerSecond, long etaMs) {
        /** Such as "copying: 9,000 of 20,000 keys (45%), 2,000 keys/s, ETA 5.5 s, limited by ...". */
        String line() {
            List<String> parts = new ArrayList<>();
            if (now.total() > 0) {
                parts.add(Units.count(now.done()) + " of " + Units.count(total(), "key") + " ("
                        + Units.percent((double) now.done() / total()) + ")");
            } else if (now.done() > 0) {
                parts.add(Units.count(now.done(), "key"));
            }
            if (etaMs >= 0) {
                parts.add("ETA " + Units.duration(etaMs));
            }
            parts.addAll(details());
            return now.activity() + (parts.isEmpty() ? "" : ": " + String.join(", ", parts));
        }

        /** The expected total is an estimate, which the work may outgrow. */
        long total() {
            return Math.max(now.total(), now.done());
        }

        /** All that a bar does not show. */
        List<String> details() {
            List<String> parts = new ArrayList<>();
            if (keysPerSecond > 0) {
                parts.add(Units.count(keysPerSecond) + " keys/s");
            }
            if (bytesPerSecond > 0) {
                parts.add(Units.size(bytesPerSecond) + "/s");
            }
            if (now.backlog() > 0) {
                parts.add("backlog " + Units.count(now.backlog(), "key") + ", lag " + Units.duration(now.lagMs()));
            }
            if (now.conflicts() > 0) {
                parts.add(Units.count(now.conflicts(), "conflict"));
            }
            // The pace applies to reading values, not to listing names or switching.
            boolean paced = now.total() > 0 || bytesPerSecond > 0 || now.limit().startsWith("paused");
            if (paced && !now.limit().isEmpty()) {
                parts.add(Units.limit(now.limit()));
            }
            return parts;
        }
    }

    private record Sample(long atMs, Progress.Snapshot progress) {}

    private final Deque<Sample> window = new ArrayDeque<>();

    Reading read(Progress.Snapshot now, long atMs) {
        Sample last = window.peekLast();
        if (last != null && (!last.progress.activity().equals(now.activity()) || last.progress.done() > now.done())) {
            window.clear();
        }
        window.addLast(new Sample(atMs, now));
        while (atMs - window.getFirst().atMs > WINDOW_MS) {
            window.removeFirst();
        }
        Sample first = window.getFirst();
        long elapsed = atMs - first.atMs;
        if (elapsed < SHORTEST_MS) {
            return new Reading(now, 0, 0, -1);
        }
        long keys = now.done() - first.progress.done();
        long left = now.total() - now.done();
        return new Reading(
                now,
                keys * 1000 / elapsed,
                (now.bytesRead() - first.progress.bytesRead()) * 1000 / elapsed,
                keys > 0 && left > 0 ? left * elapsed / keys : -1);
    }
}
