package dev.retag.proxy.metrics;

import dev.retag.client.names.Key;
import dev.retag.proxy.io.Futures;
import dev.retag.proxy.resp.Request;
import dev.retag.proxy.upstream.Backend;
import dev.retag.redis.split.FailedOperation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the operations that get CROSSSLOT, and stores them for {@code retag status}. It runs on the control loop. */
public final class FailureReporter {
    private static final Logger LOG = LoggerFactory.getLogger(FailureReporter.class);
    private static final long PERIOD_MS = 500;
    private static final int MAX_LINES_A_MINUTE = 10;

    private final Backend control;
    private final List<LoopMetrics> loops;
    private final Map<String, FailedOperation> unstored = new HashMap<>();
    private final Set<String> loggedThisMinute = new HashSet<>();
    private boolean storing;
    private boolean warned;

    private FailureReporter(Backend control, List<LoopMetrics> loops) {
        this.control = control;
        this.loops = loops;
    }

    public static void start(Backend control, Totals metrics) {
        FailureReporter reporter = new FailureReporter(control, metrics.loops());
        control.loop().every(PERIOD_MS, reporter::report);
        control.loop().every(60_000, reporter.loggedThisMinute::clear);
    }

    private void report() {
        for (LoopMetrics loop : loops) {
            for (String field : List.copyOf(loop.unreported.keySet())) {
                FailedOperation failed = loop.unreported.remove(field);
                if (failed != null) {
                    log(failed);
                    LoopMetrics.keep(unstored, failed);
                }
            }
        }
        if (!storing && !unstored.isEmpty()) {
            store();
        }
    }

    private void log(FailedOperation failed) {
        if (loggedThisMinute.size() < MAX_LINES_A_MINUTE && loggedThisMinute.add(failed.field())) {
            LOG.warn(
                    "cross-slot: {} from {} gets CROSSSLOT, because job {} has parted its keys. For counts and the cure, run: retag status",
                    failed.operation(),
                    failed.client(),
                    failed.job());
        }
    }

    private void store() {
        List<FailedOperation> batch = List.copyOf(unstored.values());
        unstored.clear();
        List<String> words = new ArrayList<>(List.of(
                "EVAL",
                FailedOperation.SCRIPT,
                "1",
                FailedOperation.HASH,
                Long.toString(FailedOperation.KEPT.toMillis())));
        batch.forEach(failed -> words.addAll(List.of(failed.field(), failed.value())));
        Request request = Request.of(words.stream().map(Request::utf8).toList());
        storing = true;
        Futures.then(control.askAsProxy(Key.of(FailedOperation.HASH).slot(), request), reply -> {
            storing = false;
            if (reply.isError()) {
                batch.forEach(failed -> LoopMetrics.keep(unstored, failed));
                if (!warned) {
                    LOG.warn("Cannot store the failing operations in {} yet: {}", FailedOperation.HASH, reply.text());
                }
            }
            warned = reply.isError();
        });
    }
}
