package dev.retag.cli.watch;

import dev.retag.engine.Exit;
import dev.retag.engine.Progress;
import dev.retag.engine.RetagException;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prometheus metrics of one command, on a port, in a file, or both. */
public final class Metrics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Progress progress;
    private final Labels labels;
    private @Nullable HTTPServer server;
    private @Nullable Path file;
    private boolean fileFailing;
    private volatile boolean running = true;

    public Metrics(Progress progress, String command, String job) {
        this.progress = progress;
        // Prometheus keeps the label "job" for itself.
        this.labels = Labels.of("command", command, "retag_job", job);
        counter("retag_read_keys_total", "Keys whose values this process has read.", Progress.Snapshot::keysRead);
        counter("retag_read_bytes_total", "The size of those values.", Progress.Snapshot::bytesRead);
        gauge("retag_done_keys", "Keys finished in the current activity.", Progress.Snapshot::done);
        gauge("retag_expected_keys", "Keys expected in the current activity, or 0.", Progress.Snapshot::total);
        gauge("retag_backlog_keys", "Changed keys that wait to be copied.", Progress.Snapshot::backlog);
        gauge("retag_lag_seconds", "How long the oldest of them has waited.", now -> now.lagMs() / 1000.0);
        gauge("retag_conflicts", "Keys written under both names.", Progress.Snapshot::conflicts);
        gauge("retag_running", "1 until the command ends.", now -> running ? 1 : 0);
        gauge(
                "retag_updated_timestamp_seconds",
                "When these figures were taken.",
                now -> System.currentTimeMillis() / 1000.0);
        state("retag_activity", "1 for what the command is doing.", "activity", Progress.Snapshot::activity);
        state("retag_limited", "1 for what holds the pace down.", "by", Progress.Snapshot::limit);
    }

    /** A port in use is only a warning: an overlapping run must still reach the job lock and step aside. */
    public void serve(InetSocketAddress address) {
        try {
            server = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(registry)
                    .buildAndStart();
            LOG.info("Metrics are at http://{}:{}/metrics", address.getHostString(), server.getPort());
        } catch (IOException e) {
            LOG.warn(
                    "Going on without metrics at {}:{}: {}. Give --metrics-listen another address.",
                    address.getHostString(),
                    address.getPort(),
                    e.getMessage());
        }
    }

    public synchronized void keepIn(Path path) {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw RetagException.usage(path + " is not a regular file. Give --metrics-file a name such as retag.prom.");
        }
        try {
            write(path);
            file = path;
        } catch (IOException e) {
            throw RetagException.usage(
                    "Cannot write metrics to " + path + ". Name a file in a folder that exists and is writable.");
        }
    }

    /** Rewrites the file. A full disk must not end a migration, so a failure is only a warning. */
    public synchronized void refresh() {
        if (file == null) {
            return;
        }
        try {
            write(file);
            fileFailing = false;
        } catch (IOException e) {
            if (!fileFailing) {
                LOG.warn("Cannot update {}: {}", file, e.getMessage());
            }
            fileFailing = true;
        }
    }

    /** Records how the command ended. */
    public synchronized void finish(Exit exit) {
        running = false;
        Gauge.builder()
                .name("retag_exit_code")
                .help("The exit code, once the command has ended.")
                .constLabels(labels)
                .register(registry)
                .set(exit.code());
        refresh();
        file = null;
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }

    /** By a rename, so that a collector never reads half a file. */
    private void write(Path path) throws IOException {
        Path draft = path.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            try (OutputStream out = Files.newOutputStream(draft)) {
                PrometheusTextFormatWriter.create().write(out, registry.scrape());
            }
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private void counter(String name, String help, ToDoubleFunction<Progress.Snapshot> value) {
        CounterWithCallback.builder()
                .name(name)
                .help(help)
                .constLabels(labels)
                .callback(series -> series.call(value.applyAsDouble(progress.snapshot())))
                .register(registry);
    }

    private void gauge(String name, String help, ToDoubleFunction<Progress.Snapshot> value) {
        GaugeWithCallback.builder()
                .name(name)
                .help(help)
                .constLabels(labels)
                .callback(series -> series.call(value.applyAsDouble(progress.snapshot())))
                .register(registry);
    }

    /** Numbers in the text become N, or each reading would start a new series. */
    private void state(String name, String help, String label, Function<Progress.Snapshot, String> value) {
        GaugeWithCallback.builder()
                .name(name)
                .help(help)
                .constLabels(labels)
                .labelNames(label)
                .callback(series -> {
                    String text = value.apply(progress.snapshot());
                    if (!text.isEmpty()) {
                        series.call(1, text.replaceAll("\\d+([,.:]\\d+)*", "N"));
                    }
                })
                .register(registry);
    }
}
