package dev.retag.proxy.metrics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.retag.proxy.route.JobNames;
import dev.retag.proxy.route.Node;
import dev.retag.proxy.route.Placement;
import dev.retag.redis.split.FailedOperation;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One loop's measurements. Counting takes no lock and no atomic operation, so a reader may be a little behind. */
@SuppressWarnings("EnumOrdinal") // The arrays never leave the process.
public final class LoopMetrics {
    /** What a latency is of. */
    public enum Kind {
        READ,
        WRITE,
        /** It includes the wait that the client asked for. */
        BLOCKING,
        /** Logins, WAIT, KEYS, SCAN and whatever else the proxy carries out in steps. */
        OTHER
    }

    /** A script can begin its error with any word, even with a stored value. Only these become labels. */
    private static final Set<String> ERROR_CODES = Set.of(
            "BUSY",
            "BUSYGROUP",
            "BUSYKEY",
            "CLUSTERDOWN",
            "CROSSSLOT",
            "ERR",
            "EXECABORT",
            "LOADING",
            "MASTERDOWN",
            "MISCONF",
            "NOAUTH",
            "NOGROUP",
            "NOPERM",
            "NOREPLICAS",
            "NOSCRIPT",
            "OOM",
            "READONLY",
            "TOOLARGE",
            "TRYAGAIN",
            "UNBLOCKED",
            "WRONGPASS",
            "WRONGTYPE");

    private static final int LONGEST_CODE = 16;
    private static final int MAX_UNREPORTED = 100;

    final Latencies[] latencies = {new Latencies(), new Latencies(), new Latencies(), new Latencies()};
    final Tally<String> errors = new Tally<>();
    final Tally<Node> nodes = new Tally<>();
    final Tally<String> jobs = new Tally<>();
    final Tally<String> crossSlot = new Tally<>();

    /** By field. {@link FailureReporter} takes them out. */
    final Map<String, FailedOperation> unreported = new ConcurrentHashMap<>();

    /** Every code starts at zero, so that Prometheus sees its first error as a rise. */
    public LoopMetrics() {
        ERROR_CODES.forEach(code -> errors.add(code, 0));
        errors.add(Tally.OTHER, 0);
    }

    public void onSent(Node node, Placement keys) {
        nodes.add(node, 1);
        for (int i = 0; i < keys.size() && keys.moves(); i++) {
            JobNames job = keys.get(i).job();
            if (job != null) {
                jobs.add(job.job(), 1);
                return;
            }
        }
    }

    public void onAnswered(Kind kind, long nanos) {
        latencies[kind.ordinal()].record(nanos);
    }

    /** Takes the frame of an error reply. */
    public void onError(byte[] bytes, int from, int to) {
        int end = from + 1;
        while (end < to && end - from <= LONGEST_CODE && bytes[end] > ' ') {
            end++;
        }
        String code = new String(bytes, from + 1, end - from - 1, ISO_8859_1);
        errors.add(ERROR_CODES.contains(code) ? code : Tally.OTHER, 1);
    }

    public void onCrossSlot(String job, String operation, String client) {
        crossSlot.add(job, 1);
        long now = System.currentTimeMillis();
        keep(unreported, new FailedOperation(job, operation, client, 1, now, now));
    }

    /** Adds it to a bounded number of cases. */
    static void keep(Map<String, FailedOperation> cases, FailedOperation failed) {
        if (cases.size() < MAX_UNREPORTED || cases.containsKey(failed.field())) {
            cases.merge(failed.field(), failed, FailedOperation::plus);
        }
    }
}
