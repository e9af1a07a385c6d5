package dev.retag.cli.command;

import dev.retag.cli.args.Arguments;
import dev.retag.cli.args.Flag;
import dev.retag.cli.text.Units;
import dev.retag.cli.watch.ProxyMetrics;
import dev.retag.engine.Report;
import dev.retag.engine.RetagException;
import dev.retag.engine.catalogue.FinishedJob;
import dev.retag.engine.redis.cluster.Cluster;
import dev.retag.engine.redis.cluster.ClusterPair;
import dev.retag.engine.redis.wire.Access;
import dev.retag.engine.redis.wire.Tls;
import dev.retag.proxy.Proxy;
import dev.retag.proxy.ProxyOptions;
import dev.retag.proxy.exec.ProxyLimits;
import dev.retag.proxy.jobs.ProxyException;
import dev.retag.proxy.observe.Counter;
import dev.retag.proxy.upstream.Credentials;
import dev.retag.proxy.upstream.Endpoint;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code retag proxy}: serves until it is told to stop. */
final class ProxyCommand {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyCommand.class);
    private static final int MAX_DEFAULT_THREADS = 4;

    private record Served(String job, String proxy, long commands) implements Report {}

    private final Invocation run;
    private final Arguments args;

    ProxyCommand(Invocation run) {
        this.run = run;
        this.args = run.args;
    }

    Answer execute() {
        ProxyOptions options = options();
        InetSocketAddress metricsAddress =
                args.has(Flag.METRICS_LISTEN) ? Addresses.local(args, Flag.METRICS_LISTEN, 9464) : null;
        String job = Objects.requireNonNullElse(options.job(), "");
        if (args.has(Flag.SWITCHED)) {
            enterFinishedJob();
        }
        try (Proxy proxy = Proxy.start(options);
                ProxyMetrics metrics = metricsAddress == null ? null : serveMetrics(proxy, job, metricsAddress)) {
            LOG.info(
                    "Serving the old names at {}:{} as {}",
                    proxy.address().getHostString(),
                    proxy.address().getPort(),
                    proxy.id());
            proxy.whenReplaced(() -> {
                LOG.info("Another proxy has taken over the port");
                run.stop.request("Replaced.");
            });
            awaitStop();
            LOG.info("Closing {} and leaving the gate", Units.count(proxy.clients(), "connection"));
            Served served = new Served(job, proxy.id(), proxy.count(Counter.COMMANDS));
            return new Answer(served, () -> "The proxy served " + Units.count(served.commands()) + " commands.\n");
        } catch (ProxyException e) {
            String message = String.valueOf(e.getMessage());
            throw e.kind() == ProxyException.Kind.REFUSED
                    ? RetagException.refused(message)
                    : RetagException.failed(message);
        }
    }

    /** A predecessor lets go of the metrics' port only now. And since it is leaving, this proxy must serve regardless. */
    private @Nullable ProxyMetrics serveMetrics(Proxy proxy, String job, InetSocketAddress address) {
        if (!args.has(Flag.TAKEOVER)) {
            return new ProxyMetrics(proxy, job, address);
        }
        long deadline = System.nanoTime() + Duration.ofSeconds(10).toNanos();
        while (!run.stop.isRequested()) {
            try {
                return new ProxyMetrics(proxy, job, address);
            } catch (RetagException inUse) {
                if (System.nanoTime() - deadline > 0) {
                    LOG.warn("{} Meanwhile the proxy runs without metrics.", inUse.getMessage());
                    break;
                }
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
        return null;
    }

    /** Being stopped is how a proxy ends, so it is no failure. */
    private void awaitStop() {
        try {
            while (!run.stop.isRequested()) {
                run.stop.sleep(Duration.ofDays(1));
            }
        } catch (RetagException stopped) {
            LOG.debug("Stopping", stopped);
        }
    }

    private void enterFinishedJob() {
        try (Cluster source = run.source();
                Cluster target = run.target("")) {
            new FinishedJob(
                            new ClusterPair(source, target == null ? source : target),
                            run.plan().job(),
                            run.plan().mapping())
                    .enter(run.plan().relaxations());
        }
    }

    private ProxyOptions options() {
        if (!args.has(Flag.LISTEN)) {
            throw RetagException.usage("Give --listen [HOST:]PORT, the address that the application will connect to.");
        }
        if (args.has(Flag.SWITCHED) && !args.hasPlan()) {
            throw RetagException.usage(
                    "--switched needs the plan of the job that was forgotten. Leave it out to serve the jobs of the catalogue.");
        }
        InetSocketAddress listen = Addresses.local(args, Flag.LISTEN, 6380);
        if (!listen.getAddress().isLoopbackAddress() && !args.has(Flag.TRUSTED_NETWORK)) {
            refuseWeakerListener(Logins.SOURCE.access(args, Logins.DEFAULT_URL));
            if (args.has(Flag.TARGET_URL)) {
                refuseWeakerListener(Logins.TARGET.access(args, ""));
            }
        }
        int cores = Runtime.getRuntime().availableProcessors();
        return new ProxyOptions(
                args.hasPlan() ? run.plan().job() : null,
                endpoint(Logins.SOURCE.access(args, Logins.DEFAULT_URL)),
                args.has(Flag.TARGET_URL) ? endpoint(Logins.TARGET.access(args, "")) : null,
                listen,
                args.has(Flag.ANNOUNCE) ? Addresses.remote(args, Flag.ANNOUNCE) : null,
                tls(),
                args.has(Flag.THREADS)
                        ? Math.min(args.number(Flag.THREADS), 4 * cores)
                        : Math.max(1, Math.min(MAX_DEFAULT_THREADS, cores / 2)),
                !args.has(Flag.UNORDERED),
                args.is(Flag.READ_FROM, "replicas"),
                args.has(Flag.TAKEOVER),
                ProxyLimits.forThisProcess());
    }

    private void refuseWeakerListener(Access cluster) {
        String otherwise =
                ", or listen on loopback. If only the application can reach this port, give --trusted-network.";
        if (cluster.tls() && !args.has(Flag.TLS_CERT)) {
            throw RetagException.refused(
                    cluster + " uses TLS, and this proxy would take passwords and values in plain text"
                            + " from the network. Give --tls-cert and --tls-key" + otherwise);
        }
        if (cluster.tls() && cluster.cert() != null && !args.has(Flag.TLS_CLIENT_CA)) {
            throw RetagException.refused("This proxy would lend its client certificate for " + cluster
                    + " to anyone who connects. Give --tls-client-ca" + otherwise);
        }
    }

    private static Endpoint endpoint(Access access) {
        return new Endpoint(
                access.seeds().stream().map(seed -> seed.address()).toList(),
                access.database(),
                () -> Credentials.of(access.user(), access.password()),
                access.tls() ? Tls.context(access) : null,
                access.serverName());
    }

    private @Nullable SslContext tls() {
        Path cert = args.path(Flag.TLS_CERT);
        Path key = args.path(Flag.TLS_KEY);
        Path clients = args.path(Flag.TLS_CLIENT_CA);
        if (cert == null && key == null && clients == null) {
            return null;
        }
        if (cert == null || key == null) {
            throw RetagException.usage("TLS towards the application needs both --tls-cert and --tls-key.");
        }
        try {
            SslContextBuilder builder = SslContextBuilder.forServer(cert.toFile(), key.toFile());
            return (clients == null
                            ? builder
                            : builder.trustManager(clients.toFile()).clientAuth(ClientAuth.REQUIRE))
                    .build();
        } catch (SSLException | IllegalArgumentException e) {
            throw RetagException.usage(e.getMessage()
                    + ". --tls-cert, --tls-key and --tls-client-ca take readable PEM files, the key unencrypted.");
        }
    }
}
