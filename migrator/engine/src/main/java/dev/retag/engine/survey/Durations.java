package dev.retag.engine.survey;

import dev.retag.engine.Words;
import dev.retag.engine.pace.Limits;
import dev.retag.engine.pace.Pace;
import dev.retag.engine.pace.Pacer;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.cluster.Right;
import dev.retag.engine.redis.wire.Command;
import dev.retag.engine.redis.wire.Commands;
import dev.retag.engine.survey.PlanReport.Timing;
import dev.retag.engine.sync.SilentKeys;
import java.util.Arrays;

/** Estimates how long the job and its holds take, from the limits given and from the dry run's own pace. */
public final class Durations {
    /** A copy with its verification takes about this many times as long as a dry run. */
    private static final int RUN_IN_DRY_RUNS = 2;

    /** A migrate takes each key three times: to copy, to verify and to delete it. */
    private static final int PASSES = 3;

    /** Those that a batch waits out in a pass that writes, and that a dry run therefore does not show. */
    private static final int ROUND_TRIPS_IN_A_PASS = 3;

    /** Hold, roll call, barrier, settling, replicas, commit and release. */
    private static final int ROUND_TRIPS_IN_A_HOLD = 20;

    private static final double CLIENTS_DRAIN_MS = 10;

    /** Reading a small key under both names and comparing it, unpaced. */
    private static final double COMPARE_MS = 0.04;

    /** Reading a small stream's live name and hashing it. */
    private static final double STREAM_MS = 0.015;

    private Durations() {}

    public static Timing estimate(ClusterPair clusters, PlanSurvey scan, Limits limits, Pacer pacer, int waves) {
        long keys = scan.census().keys();
        double msPerKey = (double) scan.elapsedMs() / Math.max(1, scan.keysMeasured());
        double copyMs = keys * msPerKey;
        double runFactor = RUN_IN_DRY_RUNS;
        double roundTripMs = clusters.all().stream()
                .mapToDouble(Durations::roundTripMs)
                .max()
                .orElseThrow();
        double onTheWayMs = ROUND_TRIPS_IN_A_PASS
                * Math.max(0, roundTripMs - Pace.LOCAL_ROUND_TRIP_MICROS / 1e3)
                * keys
                / pacer.keysAtOnce();
        String pace =
                Words.count(Math.round(1000 / Math.max(msPerKey, 0.001)), "key") + " a second, as this dry run read";
        double byKeys = limits.keysPerSecond() > 0 ? 1000.0 * keys / limits.keysPerSecond() : 0;
        double byBytes = limits.bytesPerSecond() > 0 ? 1000.0 * scan.bytesRead() / limits.bytesPerSecond() : 0;
        // A limiter lets the first batch through at once, so a short dry run beats the limit that it ran under.
        if (Math.max(byKeys, byBytes) > 0.8 * copyMs) {
            copyMs = Math.max(byKeys, byBytes);
            runFactor = 1;
            onTheWayMs = 0;
            pace = (byKeys >= byBytes
                            ? Words.count(limits.keysPerSecond(), "key")
                            : Words.bytes(limits.bytesPerSecond()))
                    + " a second, as given";
        }
        boolean tracked = clusters.all().stream().allMatch(cluster -> cluster.allows(Right.TRACKING));
        long streams = scan.census().streams / waves;
        boolean named = streams > SilentKeys.READ_IN_A_HOLD
                && clusters.all().stream().allMatch(cluster -> cluster.allows(Right.MONITOR));
        long readInHold = !tracked ? keys / waves : named ? 0 : streams;
        double holdMs = CLIENTS_DRAIN_MS
                + ROUND_TRIPS_IN_A_HOLD * roundTripMs
                + readInHold * (tracked ? STREAM_MS : COMPARE_MS);
        return new Timing(
                Math.round(runFactor * (copyMs + onTheWayMs)),
                Math.round(PASSES * (copyMs + onTheWayMs)),
                Math.round(holdMs),
                pace,
                basis(tracked, readInHold));
    }

    private static String basis(boolean tracked, long readInHold) {
        if (!tracked) {
            return "CLIENT TRACKING is not allowed, so " + Words.count(readInHold, "key")
                    + " must be compared inside each hold. More waves make it shorter.";
        }
        return "Assumes short application operations and few changed keys"
                + (readInHold > 0 ? ", and includes comparing " + Words.count(readInHold, "stream") + "." : ".");
    }

    /** To the farthest primary. */
    private static double roundTripMs(Cluster cluster) {
        return cluster.retrying(() -> cluster.topology().primaries().stream()
                .mapToDouble(node -> roundTripMs(cluster.on(node)))
                .max()
                .orElseThrow());
    }

    private static double roundTripMs(Commands node) {
        long[] nanos = new long[5];
        for (int i = 0; i < nanos.length; i++) {
            long sent = System.nanoTime();
            node.call(Command.of("PING"));
            nanos[i] = System.nanoTime() - sent;
        }
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e6;
    }
}
