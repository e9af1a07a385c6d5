package dev.retag.proxy.metrics;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The measurements of all loops, added up whenever they are asked for. */
public record Totals(List<LoopMetrics> loops) {
    @SuppressWarnings("EnumOrdinal")
    public Latencies latencies(LoopMetrics.Kind kind) {
        Latencies all = new Latencies();
        loops.forEach(loop -> all.add(loop.latencies[kind.ordinal()]));
        return all;
    }

    public Map<String, Long> errorsByCode() {
        return sum(loop -> loop.errors);
    }

    public Map<String, Long> operationsByNode() {
        return sum(loop -> loop.nodes);
    }

    public Map<String, Long> operationsByJob() {
        return sum(loop -> loop.jobs);
    }

    /** A job that has any operations is listed, so that Prometheus sees its first error as a rise. */
    public Map<String, Long> crossSlotByJob() {
        Map<String, Long> totals = sum(loop -> loop.crossSlot);
        operationsByJob().keySet().forEach(job -> totals.putIfAbsent(job, 0L));
        return totals;
    }

    private Map<String, Long> sum(Function<LoopMetrics, Tally<?>> tally) {
        Map<String, Long> totals = new TreeMap<>();
        loops.forEach(loop -> tally.apply(loop).addTo(totals));
        return totals;
    }
}
