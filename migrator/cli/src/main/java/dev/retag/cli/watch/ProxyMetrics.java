package dev.retag.cli.watch;

import com.sun.net.httpserver.HttpExchange;
import dev.retag.engine.RetagException;
import dev.retag.proxy.Proxy;
import dev.retag.proxy.observe.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A proxy's Prometheus metrics at /metrics, and its readiness at /ready. */
public final class ProxyMetrics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyMetrics.class);

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Labels labels;
    private final HTTPServer server;

    public ProxyMetrics(Proxy proxy, String job, InetSocketAddress address) {
        labels = job.isEmpty() ? Labels.EMPTY : Labels.of("retag_job", job);
        for (Counter counter : Counter.values()) {
            if (counter == Counter.HELD_MICROSECONDS) {
                counter("held_seconds", counter.help(), () -> proxy.count(counter) / 1e6);
            } else {
                counter(counter.name().toLowerCase(Locale.ROOT), counter.help(), () -> (double) proxy.count(counter));
            }
        }

        counter("stray_writes", "Writes to old names of finished jobs that went round the proxies", () ->
                (double) proxy.strayWrites());
        gauge(
                "journal_open",
                "Operations across tags whose parts have not all landed",
                () -> proxy.journal().openEntries());
        gauge(
                "journal_oldest_seconds",
                "The age of the oldest of those",
                () -> proxy.journal().oldestOpenSeconds());
        gauge("clients", "Connections from applications", proxy::clients);
        gauge("upstreams", "Connections to nodes", proxy::upstreams);
        gauge("epoch", "The sum of the jobs' epochs that the proxy has adopted", () -> (double) proxy.epoch());
        gauge("ready", "1 while the proxy knows the live name of every key", () -> proxy.isReady() ? 1 : 0);
        try {
            ProxySeries.register(registry, proxy.metrics());
            server = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(registry)
                    .defaultHandler(exchange -> answerProbe(exchange, proxy))
                    .buildAndStart();
        } catch (IOException e) {
            throw RetagException.refused("Cannot serve metrics at " + address.getHostString() + ":" + address.getPort()
                    + " (" + e.getMessage() + "). Give another --metrics-listen.");
        }
        LOG.info("Metrics are at http://{}:{}/metrics", address.getHostString(), server.getPort());
    }

    private static void answerProbe(HttpExchange exchange, Proxy proxy) throws IOException {
        try (exchange) {
            boolean probe = exchange.getRequestURI().getPath().equals("/ready");
            exchange.sendResponseHeaders(!probe ? 404 : proxy.isReady() ? 200 : 503, -1);
        }
    }

    private void counter(String name, String help, DoubleSupplier value) {
        CounterWithCallback.builder()
                .name("retag_proxy_" + name + "_total")
                .help(help + ".")
                .constLabels(labels)
                .callback(series -> series.call(value.getAsDouble()))
                .register(registry);
    }

    private void gauge(String name, String help, DoubleSupplier value) {
        GaugeWithCallback.builder()
                .name("retag_proxy_" + name)
                .help(help + ".")
                .constLabels(labels)
                .callback(series -> series.call(value.getAsDouble()))
                .register(registry);
    }

    @Override
    public void close() {
        server.close();
    }
}
