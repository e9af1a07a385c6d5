package dev.retag.cli.watch;

import dev.retag.proxy.metrics.Latencies;
import dev.retag.proxy.metrics.LoopMetrics;
import dev.retag.proxy.metrics.Totals;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** The metrics of a proxy that have a series for each kind, code, node or job. */
final class ProxySeries {
    private ProxySeries() {}

    static void register(PrometheusRegistry registry, Totals totals) {
        registry.register(() -> latencies(totals));
        counter(registry, "error_replies", "Errors that clients were sent", "code", totals::errorsByCode);
        counter(registry, "node_operations", "Operations sent to a node", "node", totals::operationsByNode);
        counter(
                registry,
                "job_operations",
                "Operations on names that a job's rules match",
                "retag_job",
                totals::operationsByJob);
        counter(
                registry,
                "cross_slot",
                "Operations that failed because a switch has parted their keys",
                "retag_job",
                totals::crossSlotByJob);
    }

    private static HistogramSnapshot latencies(Totals totals) {
        HistogramSnapshot.Builder histogram = HistogramSnapshot.builder()
                .name("retag_proxy_latency_seconds")
                .help("Time from a command's turn to its reply, holds and retries included.");
        for (LoopMetrics.Kind kind : LoopMetrics.Kind.values()) {
            Latencies latencies = totals.latencies(kind);
            histogram.dataPoint(HistogramSnapshot.HistogramDataPointSnapshot.builder()
                    .labels(Labels.of("kind", kind.name().toLowerCase(Locale.ROOT)))
                    .classicHistogramBuckets(ClassicHistogramBuckets.of(Latencies.upperBounds(), latencies.counts()))
                    .sum(latencies.seconds())
                    .build());
        }
        return histogram.build();
    }

    private static void counter(
            PrometheusRegistry registry, String name, String help, String label, Supplier<Map<String, Long>> counts) {
        CounterWithCallback.builder()
                .name("retag_proxy_" + name + "_total")
                .help(help + ".")
                .labelNames(label)
                .callback(series -> counts.get().forEach((value, count) -> series.call((double) count, value)))
                .register(registry);
    }
}
